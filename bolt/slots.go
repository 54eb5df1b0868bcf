package bolt

// Slots counts events in a window that slides by whole slots of time. Only the
// slots that had events take room, so a long window costs a rare key nothing.
type Slots struct {
	slots []slot // oldest first
	total int64
}

type slot struct{ end, count int64 }

// Add counts an event in the slot that ends at the given time. Slots never go back.
func (s *Slots) Add(end int64) {
	s.total++
	if last := len(s.slots) - 1; last >= 0 && s.slots[last].end == end {
		s.slots[last].count++
	} else {
		s.slots = append(s.slots, slot{end: end, count: 1})
	}
}

// Since forgets the slots that end at start or before, and returns the count of the others.
func (s *Slots) Since(start int64) int64 {
	gone := 0
	for ; gone < len(s.slots) && s.slots[gone].end <= start; gone++ {
		s.total -= s.slots[gone].count
	}
	if gone > 0 {
		s.slots = append(s.slots[:0], s.slots[gone:]...)
	}
	return s.total
}
