package generator_test

import (
	"math"
	"testing"

	"github.com/millrace-bench/millrace/generator"
)

func TestDrawsFollowTheWeights(t *testing.T) {
	const draws = 100000
	weights, r := []float64{5, 0, 1, 3, 0.5, 0.5}, generator.Sequence(1, 1)
	w, counts := generator.NewWeighted(weights...), make([]float64, len(weights))
	for range draws {
		counts[w.Draw(r)]++
	}
	for i, weight := range weights {
		if want := draws * weight / 10; math.Abs(counts[i]-want) > 4*math.Sqrt(want) {
			t.Errorf("index %d was drawn %v times, want about %v", i, counts[i], want)
		}
	}
}
