package flow

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

var schemaOfKind = map[Kind]*schema.Type{Text: schemaOf[string](), Int: schemaOf[int64](), Time: schemaOf[int64](), Float: schemaOf[float64](), Bool: schemaOf[bool]()}

func schemaOf[T any]() *schema.Type {
	t, _ := schema.OfState[T]() // it is plain data
	return t
}

// viewOf shows events to a sink as it is shown any application's results: as a
// struct with the given fields. That struct is laid over a run of Values.
func viewOf(fields []*Field) *topology.View {
	row := reflect.ArrayOf(len(fields), reflect.TypeFor[Value]())
	layout := &topology.Layout{Schema: &schema.Type{Go: row, Kind: schema.Struct, Size: row.Size()}}
	for i, f := range fields {
		offset := uintptr(i) * unsafe.Sizeof(Value{})
		if f.Kind != Text {
			offset += unsafe.Offsetof(Value{}.Bits)
		}
		if f.Kind == Bool { // it is the lowest byte
			offset += uintptr(bytes.IndexByte(binary.NativeEndian.AppendUint64(nil, 1), 1))
		}
		layout.Schema.Fields = append(layout.Schema.Fields, schema.Field{Name: f.Name, Type: schemaOfKind[f.Kind], Offset: offset})
	}
	return &topology.View{Schema: layout.Schema, Start: func() func(topology.Batch) topology.Batch {
		var values []Value
		return func(b topology.Batch) topology.Batch {
			values = values[:0]
			events := topology.Tuples[Event](b)
			for i := range events {
				values = appendValues(values, fields, &events[i])
			}
			return topology.BatchOf(layout, values[:len(events)], b.Stamps) // the layout gives a row's size
		}
	}}
}
