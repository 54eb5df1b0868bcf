// Package formatter turns result tuples into text.
//
// A [Formatter] is registered by name, and a sink's <prefix>.sink.formatter
// setting chooses it. Most serve any tuple type, through its schema. None
// writes a line break, so a line is always one result.
package formatter

import (
	"fmt"
	"reflect"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// Formatter appends a tuple's text. All tasks of a sink share it.
type Formatter func(text []byte, tuple schema.Value, from topology.Sender) []byte

// New makes a formatter for a tuple type, or says why it cannot.
type New func(cfg config.Scope, tuples *schema.Type) (Formatter, error)

// Formatters holds the formatters, each as a [New].
var Formatters config.Registry

// Register adds a formatter. Call it from an init function.
func Register(part config.Part, build New) { Formatters.Add(part, build) }

// RegisterFor adds a formatter for tuples of type T alone.
func RegisterFor[T any](part config.Part, format func(text []byte, tuple *T) []byte) {
	Register(part, func(_ config.Scope, tuples *schema.Type) (Formatter, error) {
		if want := reflect.TypeFor[T](); tuples.Go != want {
			return nil, fmt.Errorf("which writes only %s, and this sink takes %s", want, tuples.Go)
		}
		return func(text []byte, tuple schema.Value, _ topology.Sender) []byte {
			return format(text, schema.As[T](tuple))
		}, nil
	})
}
