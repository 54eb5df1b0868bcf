package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
)

// Setup is what a bolt is told about its place in a file.
type Setup struct {
	Name   string       // the component's
	Config config.Scope // its settings
	In     Shape        // of the events that it takes
	// Tied says that several of its events may have the same place, as after a
	// split or a window. The order among those depends on the tasks.
	Tied bool

	items  map[string][]string // where the file has each item of a setting
	unsure bool                // a fault has left the shape that it emits in doubt
}

// FieldName declares a setting that is the name of a field.
func FieldName(key, fallback, summary string) config.Setting[string] {
	return config.Custom(key, fallback, "a name of letters, digits and `_`", summary, func(text string) (string, bool) {
		return text, parser.FieldName.MatchString(text)
	})
}

// FieldNames declares a setting that lists fields.
func FieldNames(key, summary string) config.Setting[[]string] {
	return config.List(FieldName(key, "", summary), "")
}

// Field returns the field of the input that a setting names. It is a fault if
// there is none, or if it has none of the kinds; with no kinds, any will do.
// After a fault it returns a stand-in.
func (s *Setup) Field(setting config.Setting[string], kinds ...Kind) *Field {
	name := setting.Get(s.Config)
	field, err := s.In.need(name, kinds)
	if err != nil {
		s.unsure = true
		setting.Fail(s.Config, "%w", err)
	}
	return field
}

// Fields returns the fields of the input that a setting lists, up to most.
func (s *Setup) Fields(setting config.Setting[[]string], most int) (fields []*Field) {
	for _, name := range setting.Get(s.Config) {
		field, err := s.In.need(name, nil)
		switch {
		case slices.Contains(fields, field):
			setting.Fail(s.Config, "want %s only once", name)
			continue
		case len(fields) == most:
			setting.Fail(s.Config, "want up to %d fields", most)
			return fields
		case err != nil:
			s.unsure = true
			setting.Fail(s.Config, "%w", err)
		}
		fields = append(fields, field)
	}
	return fields
}

// Fail records a fault that leaves the bolt's shape in doubt, so that what follows it is not blamed too.
func (s *Setup) Fail(setting interface {
	Fail(config.Scope, string, ...any)
}, format string, args ...any) {
	s.unsure = true
	setting.Fail(s.Config, format, args...)
}

func (s Shape) need(name string, kinds []Kind) (*Field, error) {
	field := s.Find(name)
	if field != nil && (len(kinds) == 0 || slices.Contains(kinds, field.Kind)) {
		return field, nil
	}
	_, standIn := Shape{}.With(name, append(kinds, Text)[0])
	want := "one of the fields"
	if len(kinds) > 0 {
		want = "a field of type " + kindList(kinds) + " among"
	}
	if field != nil {
		return standIn, fmt.Errorf("which is of type %s, want %s %s", field.Kind, want, s)
	}
	return standIn, fmt.Errorf("want %s %s%s", want, s, config.DidYouMean(name, s.Names()))
}

func kindList(kinds []Kind) string {
	var names []string
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return strings.Join(names, " or ")
}
