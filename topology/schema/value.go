package schema

import (
	"strings"
	"unsafe"
)

// Value is one instance of a Type, in place. Call only the accessors that fit
// its Kind: they do not check.
type Value struct {
	Type *Type
	at   unsafe.Pointer
}

// At returns the value of type t that lies at p.
func (t *Type) At(p unsafe.Pointer) Value { return Value{Type: t, at: p} }

// As returns the value as the Go type that it is.
func As[T any](v Value) *T { return (*T)(v.at) }

// Bool returns a Bool.
func (v Value) Bool() bool { return *As[bool](v) }

// Text returns a Text.
func (v Value) Text() string { return *As[string](v) }

// Uint returns a Uint, or the bits of any other number.
func (v Value) Uint() uint64 {
	switch v.Type.Size {
	case 8:
		return *(*uint64)(v.at)
	case 4:
		return uint64(*(*uint32)(v.at))
	case 2:
		return uint64(*(*uint16)(v.at))
	}
	return uint64(*(*uint8)(v.at))
}

// Int returns an Int.
func (v Value) Int() int64 {
	unused := 64 - 8*v.Type.Size
	return int64(v.Uint()<<unused) >> unused
}

// Float returns a Float.
func (v Value) Float() float64 {
	if v.Type.Size == 4 {
		return float64(*As[float32](v))
	}
	return *As[float64](v)
}

// Field returns field i of a Struct.
func (v Value) Field(i int) Value {
	field := &v.Type.Fields[i]
	return Value{Type: field.Type, at: unsafe.Add(v.at, field.Offset)}
}

// Len returns the length of an Array or Slice.
func (v Value) Len() int {
	if v.Type.Kind == Array {
		return v.Type.Go.Len()
	}
	return len(*As[[]byte](v))
}

// Index returns element i of an Array or Slice.
func (v Value) Index(i int) Value {
	first := v.at
	if v.Type.Kind == Slice {
		first = unsafe.Pointer(unsafe.SliceData(*As[[]byte](v)))
	}
	return Value{Type: v.Type.Elem, at: unsafe.Add(first, uintptr(i)*v.Type.Elem.Size)}
}

// CopyText replaces the value's text, and that of its fields, by copies, so
// that it keeps no block of input alive.
func (v Value) CopyText() {
	switch v.Type.Kind {
	case Text:
		*As[string](v) = strings.Clone(v.Text())
	case Struct:
		for i := range v.Type.Fields {
			v.Field(i).CopyText()
		}
	}
}

// SetBits sets a Bool or an integer to the low bits.
func (v Value) SetBits(bits uint64) {
	switch v.Type.Size {
	case 8:
		*(*uint64)(v.at) = bits
	case 4:
		*(*uint32)(v.at) = uint32(bits)
	case 2:
		*(*uint16)(v.at) = uint16(bits)
	default:
		*(*uint8)(v.at) = uint8(bits)
	}
}
