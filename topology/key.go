package topology

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/millrace-bench/millrace/topology/schema"
)

// Key says which tuples of type T belong together. K is text, an integer, a
// boolean, a struct of those, or a [Group].
type Key[T any, K comparable] struct {
	name string
	of   func(*T) K
	kept bool
}

// By returns the key that of picks from a tuple. The name is for people.
func By[T any, K comparable](name string, of func(*T) K) Key[T, K] {
	return Key[T, K]{name: name, of: of}
}

// Kept promises that the producer emits each tuple from the task that this
// key would pick, because it is grouped by the same value. The plan may then
// fuse the two.
func (k Key[T, K]) Kept() Key[T, K] {
	k.kept = true
	return k
}

// Group is the number of a fixed group of keys, from 0. As a key it goes to
// task Group mod tasks, so that groups spread evenly.
type Group int

// TextGroup returns which of n groups a text is in. It is the task that the
// text gets as a key, where there are n tasks.
func TextGroup(text string, n int) Group { return Group(taskOf(textTag(text), n)) }

func (k Key[T, K]) route(hash *hasher, tuples []T, tasks int, targets []int32) {
	for i := range tuples {
		key := k.of(&tuples[i])
		if tag := hash.tag(unsafe.Pointer(&key)); hash.isGroup {
			targets[i] = int32(tag % uint64(tasks))
		} else {
			targets[i] = taskOf(tag, tasks)
		}
	}
}

// hasher turns a key into a 64-bit tag, the same in every process.
//
// An integer or a text of up to 7 bytes is its own tag, so equal tags mean
// equal keys and the table need not compare them. Any other tag is a hash and
// has the bits of inexact set.
type hasher struct {
	schema          *schema.Type
	isText, isGroup bool
}

const inexact = 0xff << 56

func hasherOf[K comparable]() (*hasher, error) {
	described, err := schema.OfState[K]()
	if err != nil || !isKey(described) {
		return nil, fmt.Errorf("the key type is %s, want text, an integer, a boolean or a struct of those", reflect.TypeFor[K]())
	}
	return &hasher{schema: described, isText: described.Kind == schema.Text, isGroup: described.Go == reflect.TypeFor[Group]()}, nil
}

func isKey(t *schema.Type) bool {
	for _, field := range t.Fields {
		if !isKey(field.Type) {
			return false
		}
	}
	return t.Kind <= schema.Struct && t.Kind != schema.Float
}

func (h *hasher) tag(key unsafe.Pointer) uint64 {
	if h.isText {
		return textTag(*(*string)(key))
	}
	return tagOf(h.schema, key)
}

func tagOf(t *schema.Type, key unsafe.Pointer) uint64 {
	switch t.Kind {
	case schema.Text:
		return textTag(*(*string)(key))
	case schema.Struct:
		var tag uint64
		for i := range t.Fields {
			field := &t.Fields[i]
			tag = fold(tag+tagOf(field.Type, unsafe.Add(key, field.Offset)), 0xe7037ed1a0b428db)
		}
		return tag | inexact
	}
	return t.At(key).Uint()
}

func textTag(text string) uint64 {
	n := len(text)
	data := unsafe.Slice(unsafe.StringData(text), n)
	switch {
	case n > 7:
		return xxh3.HashString(text) | inexact
	case n >= 4: // two loads that overlap
		head, tail := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[n-4:])
		return uint64(head) | uint64(tail)<<(8*(n-4)&63) | uint64(n)<<56
	case n > 0:
		return uint64(data[0]) | uint64(data[n/2])<<8 | uint64(data[n-1])<<16 | uint64(n)<<56
	}
	return 0
}

// fold mixes x by the two halves of its product with an odd constant.
func fold(x, by uint64) uint64 {
	high, low := bits.Mul64(x^0xa0761d6478bd642f, by)
	return high ^ low
}

// taskOf mixes with another constant than the table does, or the keys of one
// task would crowd into a part of its table.
func taskOf(tag uint64, tasks int) int32 {
	task, _ := bits.Mul64(fold(tag, 0x8ebc6af09c88c6e3)*0x589965cc75374cc3, uint64(tasks))
	return int32(task)
}
