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

// Many full windows take turns, as smart-grid's plugs do, so little stays in the processor's caches.
func BenchmarkMedian(b *testing.B) {
	for name, shape := range map[string]struct{ windows, length, distinct int }{
		"plugs": {500, 3600, 1e6}, "steady plugs": {500, 3600, 20}, "global": {1, 2e6, 1e6}, "steady global": {1, 2e6, 200},
	} {
		b.Run(name, func(b *testing.B) {
			r, medians := rand.New(rand.NewPCG(1, 0)), make([]bolt.Median, shape.windows)
			values := make([]float64, shape.windows*shape.length)
			for i := range values {
				values[i] = float64(r.IntN(shape.distinct))
				medians[i%len(medians)].Add(values[i])
			}
			for i := 0; b.Loop(); i = (i + 1) % len(values) {
				m := &medians[i%len(medians)]
				m.Remove(values[i])
				values[i] = float64(r.IntN(shape.distinct))
				m.Add(values[i])
				m.Value()
			}
		})
	}
}
