package flow

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// Kind is a field's type.
type Kind = record.Kind

// The kinds.
const (
	Text  = record.TextKind
	Int   = record.IntKind
	Float = record.FloatKind
	Bool  = record.BoolKind
	Time  = record.TimeKind // in ms since 1970, UTC
)

// Body names the field that holds a line as it was read.
const Body = "body"

// Shape is the fields that the events of a stream have. The zero Shape has none.
type Shape struct {
	Fields []*Field // in the order in which a sink writes them
	taken  []slot   // theirs, and those of fields that they have replaced
}

var (
	textSlots   = []slot{slot(unsafe.Offsetof(Event{}.body)), slot(unsafe.Offsetof(Event{}.text))}
	numberSlots = []slot{slot(unsafe.Offsetof(Event{}.numbers)), slot(unsafe.Offsetof(Event{}.numbers) + 8)}
)

// With returns a shape that also has the named field, in place of any of that
// name. An event of s becomes one of the new shape once that field is set.
func (s Shape) With(name string, kind Kind) (Shape, *Field) {
	old := s.Find(name)
	if old != nil && old.Kind == kind {
		return s, old
	}
	field := &Field{Name: name, Kind: kind, slot: s.vacant(kind)}
	fields := slices.Clone(s.Fields)
	if old != nil {
		fields[slices.Index(fields, old)] = field
	} else {
		fields = append(fields, field)
	}
	return Shape{Fields: fields, taken: append(slices.Clone(s.taken), field.slot)}, field
}

// Renamed returns the shape with another name for one of its fields, which no other may have.
func (s Shape) Renamed(old *Field, name string) (Shape, *Field) {
	field := &Field{Name: name, Kind: old.Kind, slot: old.slot}
	s.Fields = slices.Clone(s.Fields)
	if i := slices.Index(s.Fields, old); i >= 0 {
		s.Fields[i] = field
	}
	return s, field
}

func (s Shape) vacant(kind Kind) slot {
	inline := numberSlots
	if kind == Text {
		inline = textSlots
	}
	for _, candidate := range inline {
		if !slices.Contains(s.taken, candidate) {
			return candidate
		}
	}
	return min(slices.Min(s.taken), 0) - 1
}

// ShapeOf returns a fresh shape whose fields have the names and kinds of those given. Names must differ.
func ShapeOf(fields ...*Field) (s Shape) {
	for _, f := range fields {
		s, _ = s.With(f.Name, f.Kind)
	}
	return s
}

// Find returns the named field, or nil.
func (s Shape) Find(name string) *Field {
	if i := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return s.Fields[i]
	}
	return nil
}

// Names returns the fields' names.
func (s Shape) Names() (names []string) {
	for _, f := range s.Fields {
		names = append(names, f.Name)
	}
	return names
}

// String lists the fields with their kinds.
func (s Shape) String() string {
	var fields []string
	for _, f := range s.Fields {
		fields = append(fields, f.Name+" ("+string(f.Kind)+")")
	}
	return strings.Join(fields, ", ")
}

// Event makes an event of a fresh shape, such as [ShapeOf] returns, from a
// value for each field. With many fields it is faster than setting each.
func (s Shape) Event(values []Value, out *Out) (e Event) {
	space := topology.Scratch[packing](out.Context)
	packed := space.bytes[:0]
	for i, f := range s.Fields {
		switch {
		case f.slot >= 0:
			f.Set(&e, values[i], out)
		case f.Kind == Text:
			packed = appendPacked(packed, values[i].Text)
		default:
			packed = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(packed, 8), uint64(values[i].Bits))
		}
	}
	if space.bytes = packed; len(packed) > 0 {
		e.packed = out.Text(packed)
	}
	return e
}

// Compare orders two events by each field in turn.
func (s Shape) Compare(a, b *Event) int {
	for _, f := range s.Fields {
		if order := f.Compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

// appendValues appends what the fields hold in an event.
func appendValues(values []Value, fields []*Field, e *Event) []Value {
	for _, f := range fields {
		values = append(values, f.Value(e))
	}
	return values
}

// From makes an event of a fresh shape from e, which has the given fields, one for each of its own.
func (s Shape) From(fields []*Field, e *Event, out *Out) Event {
	space := topology.Scratch[packing](out.Context)
	space.values = appendValues(space.values[:0], fields, e)
	return s.Event(space.values, out)
}
