package flow

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// Event is the tuple of a topology file: a body and named fields, which are
// read and set through a [Field]. It is a value, so a change to a copy leaves
// the original as it was. In the zero Event, every field is empty or 0.
//
// The body, one more text and two numbers lie in the struct, which so fills one
// cache line. Further fields are packed into text, each after its length.
type Event struct {
	body    string
	text    string
	numbers [2]int64
	packed  string
}

// Out is where a handler emits events, and reaches stream time and timers.
type Out = topology.Out[Event]

// Value is what a field of any kind holds.
type Value = record.Value

// Clone returns a copy that keeps no block of input alive, to be held in state.
func (e *Event) Clone() Event {
	return Event{body: strings.Clone(e.body), text: strings.Clone(e.text), numbers: e.numbers, packed: strings.Clone(e.packed)}
}

// Field is one field of the events of a [Shape]. Call only the accessors that
// fit its Kind: they do not check.
type Field struct {
	Name string
	Kind Kind
	slot slot
}

// slot is where a field lies: from 0 it is an offset in the Event, and -1 is the first that is packed.
type slot int

// Text returns a field of kind Text.
func (f *Field) Text(e *Event) string {
	if f.slot < 0 {
		return e.unpack(f.slot)
	}
	return *(*string)(unsafe.Add(unsafe.Pointer(e), f.slot))
}

// Int returns a field of kind Int or Time.
func (f *Field) Int(e *Event) int64 {
	if f.slot < 0 {
		return e.unpackNumber(f.slot)
	}
	return *(*int64)(unsafe.Add(unsafe.Pointer(e), f.slot))
}

// Float returns a field of kind Float or Int.
func (f *Field) Float(e *Event) float64 {
	if f.Kind == Float {
		return math.Float64frombits(uint64(f.Int(e)))
	}
	return float64(f.Int(e))
}

// Bool returns a field of kind Bool.
func (f *Field) Bool(e *Event) bool { return f.Int(e) != 0 }

// Value returns a field of any kind.
func (f *Field) Value(e *Event) Value {
	if f.Kind == Text {
		return Value{Text: f.Text(e)}
	}
	return Value{Bits: f.Int(e)}
}

// SetText sets a field of kind Text. The handler's out lends it the memory.
func (f *Field) SetText(e *Event, text string, out *Out) {
	if f.slot < 0 {
		e.repack(f.slot, text, out)
	} else {
		*(*string)(unsafe.Add(unsafe.Pointer(e), f.slot)) = text
	}
}

// SetInt sets a field of kind Int or Time.
func (f *Field) SetInt(e *Event, n int64, out *Out) {
	if f.slot < 0 {
		e.repackNumber(f.slot, n, out)
	} else {
		*(*int64)(unsafe.Add(unsafe.Pointer(e), f.slot)) = n
	}
}

// SetFloat sets a field of kind Float.
func (f *Field) SetFloat(e *Event, x float64, out *Out) { f.Set(e, record.FloatValue(x), out) }

// SetBool sets a field of kind Bool.
func (f *Field) SetBool(e *Event, yes bool, out *Out) { f.Set(e, record.BoolValue(yes), out) }

// Set sets a field of any kind.
func (f *Field) Set(e *Event, v Value, out *Out) {
	if f.Kind == Text {
		f.SetText(e, v.Text, out)
	} else {
		f.SetInt(e, v.Bits, out)
	}
}

// Compare orders two events by the field, the lower first.
func (f *Field) Compare(a, b *Event) int { return f.Kind.Compare(f.Value(a), f.Value(b)) }

const lengthSize = 4

// cut returns the first packed field and those after it. Beyond the last, all are empty.
func cut(packed string) (first, rest string) {
	if packed == "" {
		return "", ""
	}
	end := lengthSize + int(binary.LittleEndian.Uint32([]byte(packed[:lengthSize])))
	return packed[lengthSize:end], packed[end:]
}

func appendPacked(packed []byte, field string) []byte {
	return append(binary.LittleEndian.AppendUint32(packed, uint32(len(field))), field...)
}

func (e *Event) unpack(s slot) (field string) {
	for rest := e.packed; s < 0; s++ {
		field, rest = cut(rest)
	}
	return field
}

func (e *Event) unpackNumber(s slot) int64 {
	if field := e.unpack(s); field != "" {
		return int64(binary.LittleEndian.Uint64([]byte(field[:8])))
	}
	return 0
}

// packing is a task's space to pack fields in.
type packing struct {
	bytes  []byte
	values []Value
}

func (e *Event) repack(s slot, field string, out *Out) {
	space := topology.Scratch[packing](out.Context)
	packed := space.bytes[:0]
	old, rest := cut(e.packed)
	for ; s < -1; s++ {
		packed = appendPacked(packed, old)
		old, rest = cut(rest)
	}
	space.bytes = append(appendPacked(packed, field), rest...)
	e.packed = out.Text(space.bytes)
}

func (e *Event) repackNumber(s slot, n int64, out *Out) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], uint64(n))
	e.repack(s, string(bytes[:]), out)
}
