package reinforcementlearner

import (
	"math"
	"testing"
)

func TestTheLimitFallsWithoutOverflow(t *testing.T) {
	l := intervalEstimator{first: 95, last: 50, step: 5, interval: 1}
	for round, want := range map[int64]int64{1: 95, 2: 90, 10: 50, 11: 50, 1 << 62: 50, math.MaxInt64: 50} {
		if got := l.limitAt(round); got != want {
			t.Errorf("the limit in round %d is %d, want %d", round, got, want)
		}
	}
}
