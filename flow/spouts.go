package flow

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// recordType is a type of record that a file's spout can emit. Its parser or generator tells which.
type recordType struct {
	parsers, generators func() []config.Part
	add                 func(t *topology.Topology, spec spout.Spec) *events
}

var recordTypes []recordType

func init() {
	register(linesToEvents)
	register(rowsToEvents)
	recordTypes[1].parsers = parser.Of[record.Row]("").Parts
	RegisterRecord[record.AdSession]()
	RegisterRecord[record.Call]()
	RegisterRecord[record.Fix]()
	RegisterRecord[record.LogEntry]()
	RegisterRecord[record.MachineUsage]()
	RegisterRecord[record.Mail]()
	RegisterRecord[record.PageView]()
	RegisterRecord[record.PlugReading]()
	RegisterRecord[record.Reading]()
	RegisterRecord[record.RoadEvent]()
	RegisterRecord[record.Tick]()
	RegisterRecord[record.Transaction]()
	RegisterRecord[record.Tweet]()
	RegisterRecord[record.Visit]()
	RegisterRecord[record.Reward]()
}

// RegisterRecord lets files use the parsers and generators of a record type of
// your own. Its booleans, numbers and texts become an event's fields. Call it from an init function.
func RegisterRecord[R any]() {
	register(func(config.Scope) (Shape, func(*R, *Out)) {
		tuple, _ := schema.OfTuple[R]() // the spout reports a fault
		shape, convert := recordsToEvents(cmp.Or(tuple, &schema.Type{}))
		return shape, func(r *R, out *Out) { convert(unsafe.Pointer(r), out) }
	})
}

func register[R any](toEvents func(config.Scope) (Shape, func(*R, *Out))) {
	recordTypes = append(recordTypes, recordType{
		parsers:    func() []config.Part { return config.PartsOf[parser.New[R]](&parser.Parsers) },
		generators: func() []config.Part { return config.PartsOf[generator.New[R]](&generator.Generators) },
		add: func(t *topology.Topology, spec spout.Spec) *events {
			shape, convert := toEvents(t.Config.Named(spec.Key))
			return &events{stream: attach(spout.From[R](t, spec), spec.Name+".events", shape, convert), shape: shape}
		},
	})
}

func linesToEvents(config.Scope) (Shape, func(*record.Text, *Out)) {
	shape, _ := Shape{}.With(Body, Text)
	return shape, func(line *record.Text, out *Out) { out.Emit(Event{body: line.Text}) }
}

// rowsToEvents puts the line first, as the body, unless a field has that name.
func rowsToEvents(cfg config.Scope) (Shape, func(*record.Row, *Out)) {
	var shape Shape
	targets := parser.RowFields(cfg)
	hasLine := !slices.ContainsFunc(targets, func(t parser.Target) bool { return t.Name == Body })
	if hasLine {
		shape, _ = shape.With(Body, Text)
	}
	for _, t := range targets {
		shape, _ = shape.With(t.Name, t.Kind)
	}
	timed := slices.IndexFunc(shape.Fields, func(f *Field) bool { return f.Kind == Time })
	return shape, func(row *record.Row, out *Out) {
		space := topology.Scratch[packing](out.Context)
		if space.values = space.values[:0]; hasLine {
			space.values = append(space.values, Value{Text: row.Line})
		}
		if space.values = append(space.values, row.Values...); timed >= 0 {
			space.values[timed].Bits = int64(row.Time) // the spout may have filled it in or moved it
		}
		out.Emit(shape.Event(space.values, out))
	}
}

func recordsToEvents(tuple *schema.Type) (shape Shape, convert func(unsafe.Pointer, *Out)) {
	var plain []int
	for i, field := range tuple.Fields {
		if kind := parser.KindOf(field); kind != "" && shape.Find(field.Name) == nil {
			shape, _ = shape.With(field.Name, kind)
			plain = append(plain, i)
		}
	}
	return shape, func(r unsafe.Pointer, out *Out) {
		space := topology.Scratch[packing](out.Context)
		space.values = space.values[:0]
		for _, i := range plain {
			space.values = append(space.values, valueOf(tuple.At(r).Field(i)))
		}
		out.Emit(shape.Event(space.values, out))
	}
}

func valueOf(v schema.Value) Value {
	switch v.Type.Kind {
	case schema.Text:
		return Value{Text: v.Text()}
	case schema.Float:
		return record.FloatValue(v.Float())
	case schema.Int:
		return Value{Bits: v.Int()}
	}
	return Value{Bits: int64(v.Uint())}
}

// addSpout adds a spout of the first type of record that has both its parser and its generator.
func (w *wiring) addSpout(c *component) *events {
	cfg := w.t.Config.Named(c.name)
	parserName, generatorName := spout.ParserName.Get(cfg), spout.GeneratorName.Get(cfg)
	var parsers, generators []config.Part // all that would do
	for _, r := range recordTypes {
		parsers = append(parsers, r.parsers()...)
		parserPart, reads := pick(r.parsers(), parserName)
		if !reads {
			continue
		}
		generators = append(generators, r.generators()...)
		generatorPart, makes := pick(r.generators(), generatorName)
		if !makes {
			continue
		}
		spec := spout.Spec{Name: c.name, Key: c.name, Parser: cmp.Or(parserPart, "JsonPathParser"), Generator: generatorPart}
		if generatorPart == "" && spec.IsGenerated(w.t) {
			if spec.Silent = true; !w.t.Options.Generate {
				w.report(faultAt(c.line, "%s has no input, and no generator makes the records of %s; want a path, a class or --input", c.name, spec.Parser))
			}
		}
		return r.add(w.t, spec)
	}
	const ownType = "whose records are of a type of its own; want flow.RegisterRecord called for that type"
	switch {
	case !has(parsers, parserName) && has(parser.Parsers.Parts(), parserName):
		spout.ParserName.Fail(cfg, ownType)
	case !has(parsers, parserName):
		config.RejectName(cfg, spout.ParserName, eachOnce(parsers))
	case parserName == "" && has(generator.Generators.Parts(), generatorName):
		spout.GeneratorName.Fail(cfg, ownType)
	case len(generators) == 0:
		spout.GeneratorName.Fail(cfg, "but no generator makes the records of %s, want a path or a class", parserName)
	default:
		config.RejectName(cfg, spout.GeneratorName, eachOnce(generators))
	}
	w.t.Config.Ignore(c.name + ".*")
	return nil
}

// pick returns the name of the part that is asked for. With no name it is the usual one for text, or else the first.
func pick(parts []config.Part, name string) (string, bool) {
	for _, usual := range []string{"StringParser", "RandomSentenceGenerator"} {
		if name == "" && has(parts, usual) {
			return usual, true
		}
	}
	for _, part := range parts {
		if name == "" || part.Answers(name) {
			return part.Name, true
		}
	}
	return "", name == ""
}

func has(parts []config.Part, name string) bool {
	_, found := pick(parts, name)
	return found
}

func eachOnce(parts []config.Part) []config.Part {
	slices.SortFunc(parts, func(a, b config.Part) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(parts, func(a, b config.Part) bool { return a.Name == b.Name })
}
