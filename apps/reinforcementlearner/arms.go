package reinforcementlearner

import (
	"strconv"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/record"
)

// arm is what has been learnt of one action.
type arm struct {
	count, sum int64
	bins       []int64          // the interval estimator's histogram
	kept       bolt.Window[int] // a sampler's latest rewards
}

func (a *arm) add(reward int) { a.count, a.sum = a.count+1, a.sum+int64(reward) }

// mean rounds down, and is 0 for no rewards.
func (a *arm) mean() int { return int(a.sum / max(a.count, 1)) }

// best values each arm in order, from 0 up, and returns the first with the highest value.
func best(arms []arm, valueOf func(*arm) int) (action int) {
	highest := -1
	for i := range arms {
		if value := valueOf(&arms[i]); value > highest {
			action, highest = i, value
		}
	}
	return action
}

// event is a visit as a learner sees it.
type event struct {
	*record.Visit
	seed uint64
}

// draws starts the event's own random sequence, from the seed and the hash of
// "<id>,<round>". So a pick does not depend on which task makes it.
func (e event) draws() bolt.SplitMix64 {
	var digits [20]byte
	hash := bolt.EmptyFNV.Text(e.EventID).Byte(',')
	for _, digit := range strconv.AppendInt(digits[:0], e.Round, 10) {
		hash = hash.Byte(digit)
	}
	return bolt.SplitMix64(e.seed ^ uint64(hash))
}
