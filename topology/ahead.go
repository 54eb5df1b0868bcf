package topology

// foresight is how many tuples ahead FieldsAhead looks: about one wait for main memory.
const foresight = 2

// FieldsAhead is [Fields] for groups whose state is far larger than the
// processor's caches. Shortly before most tuples are handled, foresee gets the
// tuple and its group's state, to prefetch what will be needed. It must change nothing.
func FieldsAhead[I, S, O any](in *Stream[I], key Key[I, Group], foresee func(tuple *I, state *S), handle func(tuple *I, state *S, out *Out[O])) Part[O] {
	part := keyedPart(func(op *Operator, keys *table[Group, S], out *Out[O]) {
		var later []I
		next := make([]tagged[Group], 1)
		both := func(tuple *I, state *S, out *Out[O]) {
			if len(later) > 0 {
				key.tagAll(keys.hasher, later, next)
				e, _ := keys.probe(key.in(&later[0], &next[0]), next[0].tag)
				foresee(&later[0], &e.state)
				later = later[1:]
			}
			handle(tuple, state, out)
		}
		op.inputs = append(op.inputs, func(b Batch) int {
			later = Tuples[I](b)[min(foresight, b.Len()):]
			return eachKeyed(b, keys, out, &key, both)
		})
	})
	part.link = Keyed(in, key)
	return part
}
