package bolt

import "math/bits"

// Distinct numbers the different values of a short list by first appearance.
// It is working space for one list after another: unlike a map, it costs a
// short list nothing that a long one came before.
type Distinct[T comparable] struct {
	Values []T      // each once, by number
	slots  []uint32 // open-addressed: a value's number plus one, or 0
	shift  uint
}

// Reset starts a list that has at most the given number of different values.
func (d *Distinct[T]) Reset(most int) {
	width := bits.Len(uint(2 * most))
	if cap(d.slots) < 1<<width {
		d.slots = make([]uint32, 1<<width)
	}
	d.Values, d.slots, d.shift = d.Values[:0], d.slots[:1<<width], uint(64-width)
	clear(d.slots)
}

// Number returns the value's number, from 0. Equal values must come with equal hashes.
func (d *Distinct[T]) Number(value T, hash uint64) (number int, isNew bool) {
	for i := hash * Gamma >> (d.shift & 63); ; i = (i + 1) & uint64(len(d.slots)-1) {
		switch slot := d.slots[i]; {
		case slot == 0:
			d.Values = append(d.Values, value)
			d.slots[i] = uint32(len(d.Values))
			return len(d.Values) - 1, true
		case d.Values[slot-1] == value:
			return int(slot - 1), false
		}
	}
}
