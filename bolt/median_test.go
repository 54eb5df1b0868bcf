package bolt_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-bench/millrace/bolt"
)

func TestMedianAgreesWithSorting(t *testing.T) {
	shapes := map[string]func(r *rand.Rand, step int) float64{
		"few values":  func(r *rand.Rand, _ int) float64 { return float64(r.IntN(5) - 2) },
		"all unlike":  func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
		"some alike":  func(r *rand.Rand, _ int) float64 { return float64(r.IntN(700)) },
		"rising":      func(_ *rand.Rand, step int) float64 { return float64(step) },
		"falling":     func(_ *rand.Rand, step int) float64 { return float64(-step) },
		"mostly zero": func(r *rand.Rand, _ int) float64 { return float64(r.IntN(2)) * r.Float64() },
	}
	for name, draw := range shapes {
		for seed := range uint64(4) {
			r := rand.New(rand.NewPCG(seed, 0))
			var median bolt.Median
			var held []float64
			for step := range 8000 {
				if growing := step/2000%2 == 0; len(held) == 0 || (r.IntN(5) > 0) == growing {
					held = append(held, draw(r, step))
					median.Add(held[len(held)-1])
				} else {
					i := int(seed%2) * r.IntN(len(held)) // the oldest, or any
					median.Remove(held[i])
					held = slices.Delete(held, i, i+1)
				}
				if n := len(held); n > 0 && (n < 50 || r.IntN(50) == 0) {
					sorted := slices.Sorted(slices.Values(held))
					if got, want := median.Value(), (sorted[(n-1)/2]+sorted[n/2])/2; got != want || median.Len() != n {
						t.Fatalf("%s, seed %d, step %d: %v of %d values, want %v of %d", name, seed, step, got, median.Len(), want, n)
					}
				}
			}
		}
	}
}
