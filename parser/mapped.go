package parser

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology/schema"
)

// MaxFields is the most fields that settings may name.
const MaxFields = 200

var (
	rowFields = bindings("parser.fields", "`name=type`, where the type is text, int, float, bool or time", "in a topology file, the fields of its events",
		func(p binding) bool {
			return FieldName.MatchString(p.name) && slices.Contains(record.Kinds, record.Kind(p.value))
		})
	optional = config.List(config.Text("parser.optional", "", "fields that may be missing or empty, and are then empty, 0 or false; a time is then the spout's"), "")

	mappedSettings = []config.Declared{rowFields, optional, timeFormat, timeZone}

	// FieldName matches what settings may call a field.
	FieldName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

type binding struct{ name, value string }

func bindings(key, each, summary string, valid func(binding) bool) config.Setting[[]binding] {
	return config.List(config.Custom(key, "", each, summary, func(text string) (binding, bool) {
		name, value, _ := strings.Cut(text, "=")
		p := binding{Trim(name), Trim(value)}
		return p, p.name != "" && p.value != "" && valid(p)
	}), "")
}

// Target is a field that a parser by settings fills.
type Target struct {
	Name     string
	Kind     record.Kind
	optional bool
}

// RowFields returns the fields of a spout's [record.Row], in the order of its values.
func RowFields(cfg config.Scope) (targets []Target) {
	for _, p := range rowFields.Get(cfg) {
		if len(targets) == MaxFields || targetNamed(targets, p.name) >= 0 {
			rowFields.Fail(cfg, "want up to %d fields, each once", MaxFields)
			break
		}
		targets = append(targets, Target{Name: p.name, Kind: record.Kind(p.value)})
	}
	return targets
}

func targetNamed(targets []Target, name string) int {
	return slices.IndexFunc(targets, func(t Target) bool { return t.Name == name })
}

// findTarget is targetNamed for a name in a setting, where an unknown one is a fault.
func findTarget[T any](targets []Target, name string, setting config.Setting[T], cfg config.Scope) int {
	i := targetNamed(targets, name)
	if i < 0 {
		var names []string
		for _, t := range targets {
			names = append(names, t.Name)
		}
		setting.Fail(cfg, "but %s is no field, want one of %s%s", name, cmp.Or(strings.Join(names, ", "), "those in parser.fields"), config.DidYouMean(name, names))
	}
	return i
}

// sources returns what a setting of bindings has for each target, or nothing.
func sources(targets []Target, setting config.Setting[[]binding], cfg config.Scope) []string {
	found := make([]string, len(targets))
	for _, p := range setting.Get(cfg) {
		if i := findTarget(targets, p.name, setting, cfg); i >= 0 {
			if found[i] != "" {
				setting.Fail(cfg, "want %s only once", p.name)
			}
			found[i] = p.value
		}
	}
	return found
}

// format finds the targets' values in lines.
type format interface {
	// read sets a value for each target. It reports false for a line that is in order but empty.
	read(line string, values []record.Value) (bool, error)
}

// newFormat is what Parsers holds for a parser that serves every type of record.
type newFormat func(cfg config.Scope, targets []Target) format

// Of returns the parsers of R, each as a [New]: its own, and those that map
// columns or paths to any record by settings. usual names the application's own.
func Of[R any](usual string) *config.Registry {
	var all config.Registry
	for _, part := range config.PartsOf[New[R]](&Parsers) {
		own, build, _ := config.Find[New[R]](&Parsers, part.Name)
		all.Add(own, build)
	}
	for _, part := range config.PartsOf[newFormat](&Parsers) {
		_, build, _ := config.Find[newFormat](&Parsers, part.Name)
		all.Add(part, New[R](func(cfg config.Scope) Parser[R] { return newMapped[R](cfg, build, usual) }))
	}
	return &all
}

// mapped makes records of the values that a format finds.
type mapped[R any] struct {
	filler
	checker Checker[R]
}

func newMapped[R any](cfg config.Scope, build newFormat, usual string) *mapped[R] {
	tuple, _ := schema.OfTuple[R]() // the spout reports a fault
	m := &mapped[R]{filler: newFiller(cfg, build, tuple)}
	if _, own, ok := config.Find[New[R]](&Parsers, usual); ok {
		m.checker, _ = own(cfg).(Checker[R])
	}
	return m
}

func (m *mapped[R]) Parse(line string, records []R) ([]R, error) {
	more := append(records, *new(R))
	r := &more[len(records)]
	found, err := m.fill(line, unsafe.Pointer(r))
	if found && err == nil && m.checker != nil {
		err = m.checker.Check(r)
	}
	if !found || err != nil {
		return records, err
	}
	return more, nil
}

// filler is the part of mapped that need not know the type.
type filler struct {
	format  format
	tuple   *schema.Type // nil for a Row
	unfit   error        // why it can make no record; no fault while a generator makes them
	targets []Target
	values  []record.Value // rows keep theirs, so that is where the next begins
}

var kindsOfFields = map[schema.Kind]record.Kind{
	schema.Text: record.TextKind, schema.Int: record.IntKind, schema.Uint: record.IntKind, schema.Float: record.FloatKind, schema.Bool: record.BoolKind,
}

// KindOf returns the kind of a record's field, or nothing for a struct or a list.
func KindOf(field schema.Field) record.Kind {
	if field.Type.Go == reflect.TypeFor[record.Time]() {
		return record.TimeKind
	}
	return kindsOfFields[field.Type.Kind]
}

func newFiller(cfg config.Scope, build newFormat, tuple *schema.Type) (f filler) {
	switch {
	case tuple == nil:
	case tuple.Go == reflect.TypeFor[record.Row]():
		f.targets = RowFields(cfg)
	default:
		f.tuple = tuple
		for _, field := range tuple.Fields {
			if KindOf(field) == "" {
				f.unfit = fmt.Errorf("the field %s of %s is a struct or a list, which needs a parser of its own", field.Name, tuple.Go)
			}
			f.targets = append(f.targets, Target{Name: field.Name, Kind: KindOf(field)})
		}
		if rowFields.IsSet(cfg) {
			rowFields.Fail(cfg, "which is for a topology file; this application's fields are %s", strings.Join(tuple.Names(), ", "))
		}
	}
	for _, name := range optional.Get(cfg) {
		if i := findTarget(f.targets, name, optional, cfg); i >= 0 {
			f.targets[i].optional = true
		}
	}
	f.format = build(cfg, f.targets)
	return f
}

// UseHeader makes it [Headed].
func (f *filler) UseHeader(line string) bool {
	headed, ok := f.format.(Headed)
	return ok && headed.UseHeader(line)
}

// IsHeader is false: settings say whether there is one, so a first line that cannot be read is counted.
func (*filler) IsHeader(string) bool { return false }

const valuesAtOnce = 1024

func (f *filler) fill(line string, to unsafe.Pointer) (found bool, err error) {
	if f.unfit != nil {
		return false, f.unfit
	}
	n := len(f.targets)
	if len(f.values) < n {
		f.values = make([]record.Value, max(n, valuesAtOnce))
	}
	values := f.values[:n:n]
	if found, err = f.format.read(line, values); !found || err != nil {
		return false, err
	}
	if f.tuple == nil {
		*(*record.Row)(to), f.values = f.row(line, values), f.values[n:]
		return true, nil
	}
	for i, v := range values {
		if !store(f.tuple.At(to).Field(i), v) {
			return false, fmt.Errorf("%s is %d, want a whole number that fits %s", f.targets[i].Name, v.Bits, f.tuple.Fields[i].Type.Go.Kind())
		}
	}
	return true, nil
}

func (f *filler) row(line string, values []record.Value) record.Row {
	row, first := record.Row{Line: line, Time: record.NoTime, Values: values}, true
	for i := range f.targets {
		if f.targets[i].Kind != record.TimeKind {
			continue
		}
		if first {
			row.Time, first = record.Time(values[i].Bits), false
		} else if record.Time(values[i].Bits) == record.NoTime {
			values[i].Bits = 0
		}
	}
	return row
}

// store sets a record's field, and reports whether the value fits.
func store(field schema.Value, v record.Value) bool {
	switch kind := field.Type.Kind; {
	case kind == schema.Text:
		*schema.As[string](field) = v.Text
	case kind == schema.Float && field.Type.Size == 4:
		*schema.As[float32](field) = float32(v.Float())
	default:
		field.SetBits(uint64(v.Bits))
		if kind == schema.Uint {
			return v.Bits >= 0 && field.Uint() == uint64(v.Bits)
		}
		return field.Int() == v.Bits
	}
	return true
}
