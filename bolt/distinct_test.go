package bolt

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDistinctNumbersByFirstAppearance(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var d Distinct[int]
	for range 200 {
		var seen []int
		most := 1 + r.IntN(100)
		d.Reset(most)
		for range 3 * most {
			value := r.IntN(most)
			wantNew := !slices.Contains(seen, value)
			if wantNew {
				seen = append(seen, value)
			}
			if number, isNew := d.Number(value, uint64(value%7)); number != slices.Index(seen, value) || isNew != wantNew {
				t.Fatalf("%d among %v has the number %d, new: %t", value, seen, number, isNew)
			}
		}
	}
}
