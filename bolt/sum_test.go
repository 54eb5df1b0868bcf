package bolt_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/millrace-bench/millrace/bolt"
)

func TestSumIsTheNearestFloatToTheExactSum(t *testing.T) {
	for seed := range uint64(3000) {
		random, exact := rand.New(rand.NewPCG(seed, 0)), new(big.Float).SetPrec(2000)
		var halves [2]bolt.Sum
		for range 1 + random.IntN(8) {
			x := math.Ldexp(float64(random.IntN(7)-3), 53*random.IntN(4)+random.IntN(3)) // ties are common
			if seed%2 == 0 {
				x *= random.Float64()
			}
			halves[random.IntN(2)].Add(x)
			exact.Add(exact, big.NewFloat(x))
		}
		halves[0].AddAll(&halves[1])
		if want, _ := exact.Float64(); halves[0].Total() != want {
			t.Fatalf("seed %d: the total is %v, want %v", seed, halves[0].Total(), want)
		}
	}
}
