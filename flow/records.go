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
