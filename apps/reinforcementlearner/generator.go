package reinforcementlearner

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var eventCount = config.Int("generator.count", 0, config.From(0), "the number of events, 0 for no end; the rewards end with them").Or("generator.max_rounds")

func init() {
	generator.Register(config.Part{
		Name: "CTRGenerator", Summary: "events with distinct ids like UUIDs, and the rounds 1, 2, ...", Settings: []config.Declared{eventCount},
	}, newEvents)
	generator.Register(config.Part{
		Name: "RewardGenerator", Summary: "a Gaussian reward for each action in turn", Settings: []config.Declared{eventCount},
	}, newRewards)
	spout.RegisterGenerated(config.Part{Name: "RewardSource", Summary: "DSPBench's name for reinforcement-learner's `RewardGenerator`"})
}

// events returns the number of events, given the count that a spout found under its usual key.
func events(cfg config.Scope, count int) int {
	if n := eventCount.Get(cfg); n > 0 {
		return n
	}
	return count
}

func newEvents(cfg config.Scope) generator.Generator[record.Visit] {
	salt := generator.Fixed(cfg).Uint64()
	return generator.Generator[record.Visit]{
		Recount: func(count int) (int, bool) {
			n := events(cfg, count)
			return n, n > 0
		},
		Start: func(task generator.Task) func(*record.Visit) bool {
			var arena topology.Arena
			round := int64(task.Index + 1)
			return func(v *record.Visit) bool {
				id := spell(bolt.Mix(salt+uint64(round)), task.Rand.Uint64()) // Mix is one to one, so ids are distinct
				*v = record.Visit{EventID: arena.Text(id[:]), Round: round}
				round += int64(task.Tasks)
				return true
			}
		},
	}
}

// spell writes 128 bits in a UUID's groups of 8, 4, 4, 4 and 12 hexadecimal digits.
func spell(high, low uint64) (id [36]byte) {
	var bits [16]byte
	binary.BigEndian.PutUint64(bits[:], high)
	binary.BigEndian.PutUint64(bits[8:], low)
	hex.Encode(id[:], bits[:4])
	hex.Encode(id[9:], bits[4:6])
	hex.Encode(id[14:], bits[6:8])
	hex.Encode(id[19:], bits[8:10])
	hex.Encode(id[24:], bits[10:])
	id[8], id[13], id[18], id[23] = '-', '-', '-', '-'
	return id
}

// earnings are those of the first three actions, and so again from the fourth.
var earnings = [...]struct{ mean, deviation float64 }{{30, 12}, {60, 30}, {80, 10}}

func newRewards(cfg config.Scope) generator.Generator[record.Reward] {
	names, app := actionsOf(cfg).names, cfg.Config().Scope(prefix)
	return generator.Generator[record.Reward]{
		Recount: func(count int) (int, bool) {
			n := events(cfg, count)
			return rewardsSeen(n, eventInput.Rate(app), rewardInput.Rate(app)), n > 0
		},
		Start: func(task generator.Task) func(*record.Reward) bool {
			action := 0
			return func(r *record.Reward) bool {
				e := &earnings[action%len(earnings)]
				*r = record.Reward{Action: names[action], Reward: max(int(e.mean+float64(e.deviation*task.Rand.NormFloat64())), 0)}
				if action++; action == len(names) {
					action = 0
				}
				return true
			}
		},
	}
}

// rewardsSeen returns how many rewards have a logical time below that of the
// last event: ⌈⌊(events − 1) × 1000 / eventRate⌋ × rewardRate / 1000⌉.
func rewardsSeen(events, eventRate, rewardRate int) int {
	of := func(n int) *big.Int { return big.NewInt(int64(n)) }
	n := of(max(events-1, 0))
	n.Mul(n, of(1000)).Div(n, of(eventRate)).Mul(n, of(rewardRate)).Add(n, of(999)).Div(n, of(1000))
	if !n.IsInt64() {
		return math.MaxInt
	}
	return int(n.Int64())
}
