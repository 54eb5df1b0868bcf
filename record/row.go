package record

import (
	"cmp"
	"math"
)

// Row is a line with the fields that settings name, from which a topology file makes an event.
type Row struct {
	Line   string  `json:"line"`
	Time   Time    `json:"time"` // of its first field that is a time, or NoTime
	Values []Value `json:"values"`
}

// Kind is the type of a field that settings name.
type Kind string

// The kinds.
const (
	TextKind  Kind = "text"
	IntKind   Kind = "int"
	FloatKind Kind = "float"
	BoolKind  Kind = "bool"
	TimeKind  Kind = "time" // in ms since 1970, UTC
)

// Kinds lists the kinds.
var Kinds = []Kind{TextKind, IntKind, FloatKind, BoolKind, TimeKind}

// Value is what a field of any Kind holds.
type Value struct {
	Text string
	Bits int64 // an int or a time, the bits of a float, or 1 for true
}

// FloatValue returns a float as a Value.
func FloatValue(x float64) Value { return Value{Bits: int64(math.Float64bits(x))} }

// BoolValue returns a bool as a Value.
func BoolValue(yes bool) Value {
	if yes {
		return Value{Bits: 1}
	}
	return Value{}
}

// Float returns a float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Bits)) }

// Compare orders two values of the kind, the lower first. Only the same value is equal: -0 is below 0.
func (k Kind) Compare(a, b Value) int {
	switch k {
	case TextKind:
		return cmp.Compare(a.Text, b.Text)
	case FloatKind:
		return cmp.Or(cmp.Compare(a.Float(), b.Float()), cmp.Compare(a.Bits, b.Bits))
	}
	return cmp.Compare(a.Bits, b.Bits)
}
