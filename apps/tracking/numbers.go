package tracking

import (
	"slices"
	"sort"
)

// stretch is the numbers from one and below another.
type stretch struct{ from, to int64 }

func (s stretch) len() int64 { return max(s.to-s.from, 0) }

// numbers is a set, as rising stretches that do not touch. With no gaps it is one, however long the run.
type numbers []stretch

// near returns the indexes from and below which the stretches overlap or touch s.
func (n numbers) near(s stretch) (low, high int) {
	low = sort.Search(len(n), func(i int) bool { return n[i].to >= s.from })
	return low, low + sort.Search(len(n)-low, func(i int) bool { return n[low+i].from > s.to })
}

func (n *numbers) add(s stretch) {
	low, high := n.near(s)
	if low < high {
		s = stretch{min(s.from, (*n)[low].from), max(s.to, (*n)[high-1].to)}
	}
	*n = slices.Replace(*n, low, high, s)
}

// lacks returns how many numbers of s are not in the set.
func (n numbers) lacks(s stretch) int64 {
	count := s.len()
	low, high := n.near(s)
	for _, has := range n[low:high] {
		count -= stretch{max(has.from, s.from), min(has.to, s.to)}.len()
	}
	return count
}

func (n numbers) len() (count int64) {
	for _, s := range n {
		count += s.len()
	}
	return count
}

// end returns the number after the highest, or 0.
func (n numbers) end() int64 {
	if len(n) == 0 {
		return 0
	}
	return n[len(n)-1].to
}
