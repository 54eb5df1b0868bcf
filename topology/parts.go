package topology

import (
	"reflect"

	"github.com/millrace-bench/millrace/topology/schema"
)

// Shuffle is an input whose tuples go to any task.
func Shuffle[I, O any](in *Stream[I], handle func(tuple *I, out *Out[O])) Part[O] {
	return Part[O]{link: Shuffled(in), start: func(op *Operator, out *Out[O]) {
		op.inputs = append(op.inputs, func(b Batch) int { return eachTuple(b, out, handle) })
	}}
}

// Fields is an input whose tuples go to the task for their key. The handler
// gets that key's state, which starts as the zero S.
func Fields[I any, K comparable, S, O any](in *Stream[I], key Key[I, K], handle func(tuple *I, state *S, out *Out[O])) Part[O] {
	part := keyedPart(func(op *Operator, keys *table[K, S], out *Out[O]) {
		op.inputs = append(op.inputs, func(b Batch) int { return eachKeyed(b, keys, out, &key, handle) })
	})
	part.link = Keyed(in, key)
	return part
}

// Whole is the one key of a [Global] input.
type Whole struct{}

// Global is an input whose tuples all go to the first task. They share one
// state, that of the key [Whole].
func Global[I, S, O any](in *Stream[I], handle func(tuple *I, state *S, out *Out[O])) Part[O] {
	part := Fields(in, By("", func(*I) Whole { return Whole{} }), handle)
	part.link.edge.Grouping = GlobalGrouping
	return part
}

// Broadcast is an input whose tuples go to every task. The handler gets the
// task's shared state, which other handlers read with [Shared]. What it emits
// is emitted by every task, so it should come from the task's own [Keys].
func Broadcast[I, S, O any](in *Stream[I], handle func(tuple *I, shared *S, out *Out[O])) Part[O] {
	part := sharedPart(func(op *Operator, shared *S, out *Out[O]) {
		withState := func(tuple *I, out *Out[O]) { handle(tuple, shared, out) }
		op.inputs = append(op.inputs, func(b Batch) int { return eachTuple(b, out, withState) })
	})
	part.link = Shuffled(in)
	part.link.edge.Grouping = BroadcastGrouping
	return part
}

// OnTimer handles the timers of keys. See [Context.SetTimer].
func OnTimer[K comparable, S, O any](handle func(key K, state *S, out *Out[O])) Part[O] {
	part := keyedPart(func(op *Operator, keys *table[K, S], out *Out[O]) {
		op.onTimer = func(indexes []uint32) {
			for _, index := range indexes {
				if e := keys.at(index); e.due == op.cause.Time {
					e.due, op.key = Never, index
					handle(e.key, &e.state, out)
					op.release()
				}
			}
		}
	})
	part.isTimer = true
	return part
}

// OnSharedTimer handles the timer that a [Broadcast] handler sets. It fires in
// every task, after the keys' timers for the same time.
func OnSharedTimer[S, O any](handle func(shared *S, out *Out[O])) Part[O] {
	part := sharedPart(func(op *Operator, shared *S, out *Out[O]) {
		op.onShared = func() { handle(shared, out) }
	})
	part.isTimer = true
	return part
}

func keyedPart[K comparable, S, O any](start func(*Operator, *table[K, S], *Out[O])) Part[O] {
	hash, err := hasherOf[K]()
	var state *schema.Type
	if err == nil {
		state, err = schema.OfState[S]()
	}
	return Part[O]{keyed: reflect.TypeFor[table[K, S]](), err: err, start: func(op *Operator, out *Out[O]) {
		if op.keys == nil {
			op.keys = &keyed[K, S]{table: newTable[K, S](hash), state: state}
		}
		start(op, op.keys.(*keyed[K, S]).table, out)
	}}
}

func sharedPart[S, O any](start func(*Operator, *S, *Out[O])) Part[O] {
	described, err := schema.OfState[S]()
	return Part[O]{err: err, start: func(op *Operator, out *Out[O]) {
		addShared[S](&op.Context, described)
		start(op, Shared[S](&op.Context), out)
	}}
}
