package bolt

import "math"

// Sum adds floats exactly, so that their order cannot change the total. It
// holds the sum as a few floats whose bits do not overlap, the smallest first,
// after Shewchuk's "Adaptive Precision Floating-Point Arithmetic" (1997).
type Sum struct {
	parts []float64
	huge  bool // it was given a number so large that the parts might overflow
}

const hugeAddend = 1e280

// Add adds a number. One beyond ±1e280 makes the total NaN.
func (s *Sum) Add(x float64) {
	if math.Abs(x) <= hugeAddend {
		s.grow(x)
	} else {
		s.huge = true
	}
}

// AddAll adds all that another Sum was given.
func (s *Sum) AddAll(other *Sum) {
	s.huge = s.huge || other.huge
	for _, part := range other.parts {
		s.grow(part)
	}
}

func (s *Sum) grow(x float64) {
	kept := s.parts[:0]
	for _, part := range s.parts {
		var lost float64
		if x, lost = twoSum(x, part); lost != 0 {
			kept = append(kept, lost)
		}
	}
	s.parts = append(kept, x)
}

// twoSum returns a+b as it is rounded, and what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// Total returns the float nearest to the sum.
func (s *Sum) Total() (total float64) {
	if s.huge {
		return math.NaN()
	}
	for i := len(s.parts) - 1; i >= 0; i-- {
		var lost float64
		if total, lost = twoSum(total, s.parts[i]); lost == 0 {
			continue
		}
		// If that was a tie, the smaller parts settle it.
		if beyond := total + 2*lost; i > 0 && (lost < 0) == (s.parts[i-1] < 0) && beyond-total == 2*lost {
			return beyond
		}
		break
	}
	return total
}

// Clear makes the sum 0.
func (s *Sum) Clear() { s.parts, s.huge = s.parts[:0], false }
