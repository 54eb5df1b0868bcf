package reinforcementlearner

import "github.com/millrace-bench/millrace/config"

var (
	smallSample = config.Int("min.sample.size", 10, config.From(0), "samplers: an action with no more rewards than this gets a random value")
	maxReward   = config.Int("max.reward", 100, config.From(1), "samplers: that random value is below this")
	fullSample  = config.Int("max.sample.size", 10000, config.From(1), "samplers: the rewards kept for each action")

	samplerSettings = []config.Declared{smallSample, maxReward, fullSample}
)

// sampler is Thompson sampling: it values each action by one of its latest
// rewards, drawn at random. An optimist raises that to their mean.
type sampler struct {
	small, full, maxReward int
	optimistic             bool
}

func newSampler(cfg config.Scope, optimistic bool) *sampler {
	return &sampler{small: smallSample.Get(cfg), full: fullSample.Get(cfg), maxReward: maxReward.Get(cfg), optimistic: optimistic}
}

func (l *sampler) learn(a *arm, reward int) {
	a.add(reward)
	if oldest, wasFull := a.kept.Push(reward, l.full); wasFull {
		a.count, a.sum = a.count-1, a.sum-int64(oldest)
	}
}

func (l *sampler) pick(arms []arm, e event) int {
	draws := e.draws()
	return best(arms, func(a *arm) int {
		if a.kept.Len() <= l.small {
			return draws.Below(l.maxReward)
		}
		value := a.kept.At(draws.Below(a.kept.Len()))
		if l.optimistic {
			return max(value, a.mean())
		}
		return value
	})
}
