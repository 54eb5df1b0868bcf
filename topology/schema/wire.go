package schema

import (
	"encoding/binary"
	"errors"
	"reflect"
	"unsafe"
)

// Append appends the value's binary form: its fields in order, integers as
// varints, floats as 8 bytes, and text, slices and maps after their length.
// Equal tuples give equal bytes.
func (v Value) Append(buf []byte) []byte {
	switch v.Type.Kind {
	case Text:
		return appendText(buf, v.Text())
	case Int:
		return binary.AppendVarint(buf, v.Int())
	case Uint, Bool:
		return binary.AppendUvarint(buf, v.Uint())
	case Float:
		return binary.LittleEndian.AppendUint64(buf, v.Uint())
	case Struct:
		for i := range v.Type.Fields {
			switch field := v.Field(i); field.Type.Kind { // the commonest kinds, without a call
			case Text:
				buf = appendText(buf, field.Text())
			case Int:
				buf = binary.AppendVarint(buf, field.Int())
			default:
				buf = field.Append(buf)
			}
		}
	case Slice:
		buf = binary.AppendUvarint(buf, uint64(v.Len()))
		fallthrough
	case Array:
		for i := range v.Len() {
			buf = v.Index(i).Append(buf)
		}
	case Pointer:
		if target := *As[unsafe.Pointer](v); target != nil {
			return v.Type.Elem.At(target).Append(append(buf, 1))
		}
		return append(buf, 0)
	case Map:
		return v.appendMap(buf)
	}
	return buf
}

func appendText(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}

func (v Value) appendMap(buf []byte) []byte {
	entries := v.reflected()
	buf = binary.AppendUvarint(buf, uint64(entries.Len()))
	key, elem := v.Type.key.fresh(), v.Type.Elem.fresh()
	for entry := entries.MapRange(); entry.Next(); {
		key.reflected().SetIterKey(entry)
		elem.reflected().SetIterValue(entry)
		buf = elem.Append(key.Append(buf))
	}
	return buf
}

func (v Value) reflected() reflect.Value { return reflect.NewAt(v.Type.Go, v.at).Elem() }

func (t *Type) fresh() Value { return t.At(reflect.New(t.Go).UnsafePointer()) }

// ErrDamaged reports bytes that Append did not write.
var ErrDamaged = errors.New("the data is cut short or damaged")

// Reader reads what Append wrote. After a fault it gives zeros, and Err tells.
type Reader struct {
	rest    []byte
	damaged bool
}

// NewReader reads data. Text that it returns points into data, which must
// therefore never change again.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// Len returns the number of bytes not yet read.
func (r *Reader) Len() int { return len(r.rest) }

// Err returns ErrDamaged if a read went wrong.
func (r *Reader) Err() error {
	if r.damaged {
		return ErrDamaged
	}
	return nil
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		return r.fail()
	}
	r.rest = r.rest[size:]
	return n
}

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Count reads the length of something whose items take a byte or more each,
// so that a damaged length cannot ask for much memory.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		return int(r.fail())
	}
	return int(n)
}

func (r *Reader) fail() uint64 {
	r.rest, r.damaged = nil, true
	return 0
}

// Read overwrites v with the next value.
func (r *Reader) Read(v Value) {
	switch v.Type.Kind {
	case Text:
		n := r.Count()
		*As[string](v), r.rest = unsafe.String(unsafe.SliceData(r.rest), n), r.rest[n:]
	case Int:
		v.SetBits(uint64(r.Int()))
	case Uint:
		v.SetBits(r.Uint())
	case Bool:
		*As[bool](v) = r.Uint() != 0
	case Float:
		if len(r.rest) < 8 {
			v.SetBits(r.fail())
			return
		}
		v.SetBits(binary.LittleEndian.Uint64(r.rest))
		r.rest = r.rest[8:]
	case Struct:
		for i := range v.Type.Fields {
			r.Read(v.Field(i))
		}
	case Slice:
		*As[[]byte](v) = nil
		if n := r.Count(); n > 0 {
			v.reflected().Set(reflect.MakeSlice(v.Type.Go, n, n))
		}
		fallthrough
	case Array:
		for i := range v.Len() {
			r.Read(v.Index(i))
		}
	case Pointer:
		*As[unsafe.Pointer](v) = nil
		if r.Uint() != 0 {
			target := v.Type.Elem.fresh()
			r.Read(target)
			*As[unsafe.Pointer](v) = target.at
		}
	case Map:
		r.readMap(v)
	}
}

func (r *Reader) readMap(v Value) {
	entries := v.reflected()
	entries.SetZero()
	n := r.Count()
	if n > 0 {
		entries.Set(reflect.MakeMapWithSize(v.Type.Go, n))
	}
	key, elem := v.Type.key.fresh(), v.Type.Elem.fresh()
	for range n {
		r.Read(key)
		r.Read(elem)
		entries.SetMapIndex(key.reflected(), elem.reflected())
	}
}
