package topology

// These are the hot loops. Each stops before a tuple for which a timer is due,
// and returns the number that it handled.

func eachTuple[I, O any](b Batch, out *Out[O], handle func(*I, *Out[O])) int {
	c, tuples := out.Context, inHand[I](&b)
	c.key = noKey
	for i := range b.Stamps {
		stamp := &b.Stamps[i]
		if stamp.Time >= c.due {
			return i
		}
		c.cause = stamp
		handle(&tuples[i], out)
	}
	return len(tuples)
}

func eachKeyed[I any, K comparable, S, O any](b Batch, keys *table[K, S], out *Out[O], key *Key[I, K], handle func(*I, *S, *Out[O])) int {
	c, all := out.Context, inHand[I](&b)
	for done := 0; done < len(all); done, keys.ahead = done+keys.ahead, min(2*keys.ahead, lookAhead) {
		tuples := all[done:min(done+keys.ahead, len(all))]
		stamps, tagged := b.Stamps[done:][:len(tuples)], keys.tagged[:len(tuples)]
		key.tagAll(keys.hasher, tuples, tagged)
		if len(keys.slots) > cachedSlots {
			keys.warm(tagged)
		}
		for i := range tuples {
			stamp, k := &stamps[i], &tagged[i]
			if stamp.Time >= c.due {
				keys.ahead = min(done+i+2, lookAhead)
				return done + i
			}
			// Most keys are their own tags and lie in their home slots.
			var e *entry[K, S]
			index := uint32(keys.slots[slotHash(k.tag)>>(keys.shift&31)]) - 1
			if index != noKey && k.tag < inexact {
				e = keys.at(index)
			}
			if e == nil || e.tag != k.tag {
				e, index = keys.probe(key.in(&tuples[i], k), k.tag)
			}
			c.cause, c.key = stamp, index
			handle(&tuples[i], &e.state, out)
			c.release()
		}
	}
	return len(all)
}
