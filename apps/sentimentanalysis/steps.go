package sentimentanalysis

import (
	"math/bits"

	"github.com/millrace-bench/millrace/bolt"
)

// steps maps a gram and a character to the gram that is the two together. It is
// an open-addressed table, at most a quarter full. Each look-up of a text waits
// for the one before it, so the slower hash of a Go map would count in full.
type steps struct {
	slots []step
	used  int
}

type step struct {
	from int32
	c    rune
	to   int32 // emptyGram if the slot is free
}

// slot returns the step's slot, or the free one where it would go.
func (s *steps) slot(from int32, c rune) *step {
	i, _ := bits.Mul64((uint64(from)<<21|uint64(c))*bolt.Gamma, uint64(len(s.slots)))
	for ; ; i = (i + 1) & uint64(len(s.slots)-1) {
		if slot := &s.slots[i]; slot.from == from && slot.c == c || slot.to == emptyGram {
			return slot
		}
	}
}

// add takes a step that is not in the table.
func (s *steps) add(added step) {
	*s.slot(added.from, added.c) = added
	if s.used++; 4*s.used > len(s.slots) {
		old := s.slots
		s.slots = make([]step, 2*len(old))
		for _, kept := range old {
			if kept.to != emptyGram {
				*s.slot(kept.from, kept.c) = kept
			}
		}
	}
}

func newSteps() steps { return steps{slots: make([]step, 16)} }
