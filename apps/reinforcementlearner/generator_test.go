package reinforcementlearner

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRewardsSeenAgreesWithCounting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		events, eventRate, rewardRate := 1+r.IntN(200), 50+r.IntN(3000), 1+r.IntN(3000)
		want := 0
		for want*1000/rewardRate < (events-1)*1000/eventRate {
			want++
		}
		if got := rewardsSeen(events, eventRate, rewardRate); got != want {
			t.Fatalf("%d events at rates %d and %d see %d rewards, want %d", events, eventRate, rewardRate, got, want)
		}
	}
	if got := rewardsSeen(math.MaxInt, 1, 1e15); got != math.MaxInt {
		t.Errorf("too many rewards to count are %d", got)
	}
}
