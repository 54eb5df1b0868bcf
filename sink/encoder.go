package sink

import (
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

const jsonFormatter = "JsonFormatter"

// Encoder appends something of result i. All tasks of a sink share it.
type Encoder func(buf []byte, results topology.Batch, i int, from topology.Sender) []byte

// Text returns the encoder of the formatter that the settings name, or else of the usual one.
func (s *Setup) Text(usual string) Encoder { return formatted(s.Formatter(usual)) }

func formatted(format formatter.Formatter) Encoder {
	return func(buf []byte, results topology.Batch, i int, from topology.Sender) []byte {
		return format(buf, results.Tuple(i), from)
	}
}

// field returns the index of the results' field that a setting names, in any
// letter case, or -1. An unknown name is a fault.
func (s *Setup) field(setting config.Setting[string]) int {
	name, names := setting.Get(s.Config), s.Schema.Names()
	i := slices.IndexFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
	if i < 0 {
		setting.Fail(s.Config, "want one of the results' fields: %s", strings.Join(names, ", "))
	}
	return i
}

// key returns the encoder of the field that a setting names, or nil if it is not set.
func (s *Setup) key(setting config.Setting[string]) Encoder {
	if setting.Get(s.Config) == "" {
		return nil
	}
	field := s.field(setting)
	if field < 0 {
		return nil
	}
	asJSON := jsonOf(s.Schema.Fields[field].Type)
	return func(buf []byte, results topology.Batch, i int, from topology.Sender) []byte {
		value := results.Tuple(i).Field(field)
		if value.Type.Kind == schema.Text {
			return append(buf, value.Text()...)
		}
		return asJSON(buf, value, from)
	}
}

// jsonOf returns JsonFormatter for values of any type.
func jsonOf(t *schema.Type) formatter.Formatter {
	_, build, _ := config.Find[formatter.New](&formatter.Formatters, jsonFormatter)
	format, _ := build(config.Scope{}, t) // it has no settings, and takes every type
	return format
}

// required returns a setting's text. It is a fault if there is none.
func (s *Setup) required(setting config.Setting[string], what string) string {
	text := setting.Get(s.Config)
	if text == "" {
		setting.Fail(s.Config, "want %s", what)
	}
	return text
}
