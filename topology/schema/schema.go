// Package schema describes the layout of a tuple or state type, once, so that
// nothing reflects for each tuple. One [Type] serves the formatters, the wire
// codec, snapshots and digests; a [Value] reads one instance of it in place.
package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Kind is what sort of data a type holds.
type Kind uint8

// The kinds. Only state may hold a Map or a Pointer.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Text
	Struct
	Array
	Slice
	Map
	Pointer
)

var kinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.String: Text, reflect.Float32: Float, reflect.Float64: Float,
	reflect.Int: Int, reflect.Int8: Int, reflect.Int16: Int, reflect.Int32: Int, reflect.Int64: Int,
	reflect.Uint: Uint, reflect.Uint8: Uint, reflect.Uint16: Uint, reflect.Uint32: Uint, reflect.Uint64: Uint,
	reflect.Struct: Struct, reflect.Array: Array, reflect.Slice: Slice, reflect.Map: Map, reflect.Pointer: Pointer,
}

// Type is the layout of a Go type.
type Type struct {
	Go     reflect.Type
	Kind   Kind
	Size   uintptr
	Fields []Field // of a Struct, with those of embedded structs in line
	Elem   *Type   // of an Array, Slice, Map or Pointer
	key    *Type   // of a Map
}

// Field is one field of a struct.
type Field struct {
	Name   string // its json tag, or else its Go name
	Type   *Type
	Offset uintptr
}

// OfTuple describes a tuple type: a struct of booleans, numbers and text, and
// of structs, arrays and slices of those.
func OfTuple[T any]() (*Type, error) {
	if t := reflect.TypeFor[T](); t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("tuple type %s is no struct", t)
	}
	return describer{seen: map[reflect.Type]*Type{}}.describe(reflect.TypeFor[T]())
}

// OfState describes a state type, which may also hold maps and pointers. The
// pointers must form a tree: what two of them share is saved twice.
func OfState[T any]() (*Type, error) {
	return describer{seen: map[reflect.Type]*Type{}, state: true}.describe(reflect.TypeFor[T]())
}

// Names returns the names of a struct's fields.
func (t *Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	return names
}

// Shape describes the type's binary form, without names: {i8 []t} is an int64 and a slice of texts.
func (t *Type) Shape() string { return t.shape(nil) }

func (t *Type) shape(within []*Type) string {
	if i := slices.Index(within, t); i >= 0 {
		return fmt.Sprint("^", len(within)-i)
	}
	within = append(within, t)
	switch t.Kind {
	case Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = field.Type.shape(within)
		}
		return "{" + strings.Join(fields, " ") + "}"
	case Array:
		return fmt.Sprintf("[%d]%s", t.Go.Len(), t.Elem.shape(within))
	case Slice:
		return "[]" + t.Elem.shape(within)
	case Map:
		return "[" + t.key.shape(within) + "]" + t.Elem.shape(within)
	case Pointer:
		return "*" + t.Elem.shape(within)
	case Text:
		return "t"
	}
	return fmt.Sprintf("%c%d", "biuf"[t.Kind], t.Size)
}

type describer struct {
	seen  map[reflect.Type]*Type
	state bool
}

func (d describer) describe(goType reflect.Type) (t *Type, err error) {
	if t = d.seen[goType]; t != nil {
		return t, nil
	}
	kind, ok := kinds[goType.Kind()]
	if !ok || kind >= Map && !d.state {
		return nil, fmt.Errorf("%s is not plain data, want booleans, numbers, text, structs or slices", goType)
	}
	t = &Type{Go: goType, Kind: kind, Size: goType.Size()}
	d.seen[goType] = t
	switch kind {
	case Struct:
		err = d.addFields(t)
	case Map:
		if t.key, err = d.describe(goType.Key()); err == nil {
			t.Elem, err = d.describe(goType.Elem())
		}
	case Array, Slice, Pointer:
		t.Elem, err = d.describe(goType.Elem())
	}
	return t, err
}

func (d describer) addFields(t *Type) error {
	for field := range t.Go.Fields() {
		inner, err := d.describe(field.Type)
		if err != nil {
			return fmt.Errorf("field %s of %s: %w", field.Name, t.Go, err)
		}
		if field.Anonymous && inner.Kind == Struct {
			for _, promoted := range inner.Fields {
				promoted.Offset += field.Offset
				t.Fields = append(t.Fields, promoted)
			}
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		t.Fields = append(t.Fields, Field{Name: name, Type: inner, Offset: field.Offset})
	}
	return nil
}
