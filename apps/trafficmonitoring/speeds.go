package trafficmonitoring

import "github.com/millrace-bench/millrace/bolt"

// speeds is a road's latest speeds, without the odd ones.
type speeds struct {
	kept         bolt.Window[int64]
	sum, squares int64
	rejects      int // odd speeds in a row
}

// add keeps a speed above 0 unless it is odd. After maxRejects odd ones in a
// row the traffic has changed, and the road starts again from the last.
func (s *speeds) add(v int64, window, maxRejects int) {
	if s.isOdd(v) {
		if s.rejects++; s.rejects != maxRejects {
			return
		}
		s.kept.Clear()
		s.sum, s.squares = 0, 0
	}
	oldest, _ := s.kept.Push(v, window)
	s.sum, s.squares, s.rejects = s.sum+v-oldest, s.squares+v*v-oldest*oldest, 0
}

// isOdd reports whether v is over two standard deviations out. With n kept
// speeds whose sum is S, and in whole numbers:
//
//	n (v − (S + v) / (n + 1))² > 4 Σ (u − S / n)², over v and the kept speeds u
func (s *speeds) isOdd(v int64) bool {
	n := int64(s.kept.Len())
	if n < 2 {
		return false
	}
	mean, off := s.sum/n, v-(s.sum+v)/(n+1)
	spread := s.squares - 2*mean*s.sum + n*mean*mean + (v-mean)*(v-mean)
	return n*off*off > 4*spread
}
