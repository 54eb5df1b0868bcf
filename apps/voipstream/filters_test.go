package voipstream

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAKeysGroupAndCells(t *testing.T) {
	d, key := newDecay(180000, 10, 16, 64, 0.9672, 720), hashOf("15550000001")
	first := key.probe(d.cells)
	if got, want := [4]int{int(key.group(64)), int(d.cells), int(first.cell), int(first.next().cell)}, [4]int{9, 28128, 25004, 16285}; got != want {
		t.Errorf("group, cells and the first two are %v, want %v", got, want)
	}
}

func TestADecayingFilterNeverUnderestimates(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, elements := range []int{3, 30, 30000} {
		d := newDecay(elements, 12, 1+r.IntN(20), 1, 0.9, 60)
		var f decayingFilter
		var rates [40]float64
		var now int64
		for range 2000 {
			elapsed, key, quantity := r.Int64N(5), r.IntN(len(rates)), float64(r.IntN(100))
			for i := range rates {
				rates[i] *= math.Pow(0.9, float64(elapsed)/60)
			}
			now, rates[key] = now+elapsed, rates[key]+quantity*d.lambda
			got := f.add(d, hash(key), now, quantity)
			if roomy := elements == 30000; got < rates[key]*(1-1e-9) || roomy && got > rates[key]*(1+1e-9) {
				t.Fatalf("a filter for %d gives %v for a rate of %v", elements, got, rates[key])
			}
		}
	}
}

func TestThePairFilterKnowsRecentPairsAndForgetsOldOnes(t *testing.T) {
	shape := newPairShape(1000, 0.01, 1)
	var f pairFilter
	missed := 0
	for pair := range hash(10000) {
		if !f.see(shape, pair) {
			missed++
		}
		if pair >= 100 && f.see(shape, pair-100) {
			t.Fatalf("pair %d is forgotten after 100 others", pair-100)
		}
	}
	if missed > 100 || !f.see(shape, 0) {
		t.Errorf("%d of 10000 new pairs pass for old, want at most 1%%, and the first to be new again", missed)
	}
}
