package sustain

import (
	"testing"

	"github.com/millrace-bench/millrace/bench"
)

func TestTheSearchBracketsAnySizeFromAnyGuess(t *testing.T) {
	const largest = 10_000
	for _, truth := range []int{0, 1, 2, 7, 40, 999, largest - 1, largest} {
		for _, guess := range []int{0, 1, 30, 1000, 2 * largest} {
			var r Rating
			_ = r.search(guess, largest, func(size int) error {
				a := Attempt{Size: size, Result: &bench.Result{}}
				if size > 2*truth+2 {
					a.Limit = MemoryLimit
				} else if size > truth {
					a.Limit = ResponseLimit
				}
				r.add(a)
				return nil
			})
			if r.Size > truth || float64(r.Size)*precision < float64(truth) || len(r.Attempts) > 20 || (r.Limit == ResponseLimit) != (truth < largest) {
				t.Errorf("from %d, %d runs give %d and the limit %q, want %d", guess, len(r.Attempts), r.Size, r.Limit, truth)
			}
		}
	}
}
