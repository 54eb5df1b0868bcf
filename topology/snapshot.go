package topology

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/millrace-bench/millrace/topology/schema"
)

// Snapshot appends all of the task's state and timers. Call it between
// batches, after Flush.
func (op *Operator) Snapshot(buf []byte) []byte {
	buf = binary.AppendUvarint(buf, op.serial)
	buf = binary.AppendVarint(buf, op.sharedDue)
	buf = binary.AppendVarint(buf, op.endTime)
	for _, shared := range op.shared {
		buf = shared.value.Append(buf)
	}
	if op.keys != nil {
		buf = op.keys.save(buf)
	}
	return buf
}

// Restore loads a Snapshot of the same bolt into a new operator.
func (op *Operator) Restore(snapshot []byte) error {
	r := schema.NewReader(bytes.Clone(snapshot))
	op.serial, op.sharedDue, op.endTime = r.Uint(), r.Int(), r.Int()
	for _, shared := range op.shared {
		r.Read(shared.value)
	}
	if op.keys != nil {
		op.keys.load(&r, &op.timers)
	}
	op.due = min(op.timers.due(), op.sharedDue)
	if r.Err() != nil || r.Len() > 0 {
		return fmt.Errorf("restoring %s: %w", op.node.Name, schema.ErrDamaged)
	}
	return nil
}

// StateShape describes the types of the task's state. A Snapshot fits only an operator of the same shape.
func (op *Operator) StateShape() (shape string) {
	for _, shared := range op.shared {
		shape += shared.value.Type.Shape() + " "
	}
	if op.keys != nil {
		shape += op.keys.shape()
	}
	return shape
}

// keyedState is a task's table of keys, whatever their type.
type keyedState interface {
	timer(index uint32) *int64
	drop(index uint32)
	len() int
	shape() string
	save(buf []byte) []byte
	load(r *schema.Reader, due *timers)
}

type keyed[K comparable, S any] struct {
	*table[K, S]
	state *schema.Type
}

func (k *keyed[K, S]) shape() string { return k.hasher.schema.Shape() + ":" + k.state.Shape() }

func (k *keyed[K, S]) save(buf []byte) []byte {
	buf = binary.AppendUvarint(buf, uint64(k.len()))
	for _, e := range k.all() {
		buf = k.hasher.schema.At(unsafe.Pointer(&e.key)).Append(buf)
		buf = k.state.At(unsafe.Pointer(&e.state)).Append(buf)
		if e.due == Never {
			buf = append(buf, 0)
		} else {
			buf = binary.AppendVarint(append(buf, 1), e.due)
		}
	}
	return buf
}

func (k *keyed[K, S]) load(r *schema.Reader, due *timers) {
	var key K
	for range r.Count() {
		r.Read(k.hasher.schema.At(unsafe.Pointer(&key)))
		e, index := k.find(key)
		r.Read(k.state.At(unsafe.Pointer(&e.state)))
		if r.Uint() != 0 {
			e.due = r.Int()
			due.add(e.due, index)
		}
	}
}

// sharedState is a task's state of one type that broadcasts feed.
type sharedState struct {
	state any // a pointer
	value schema.Value
}

func addShared[S any](c *Context, described *schema.Type) {
	for _, shared := range c.shared {
		if _, ok := shared.state.(*S); ok {
			return
		}
	}
	state := new(S)
	c.shared = append(c.shared, sharedState{state: state, value: described.At(unsafe.Pointer(state))})
}
