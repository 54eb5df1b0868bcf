package reinforcementlearner

import (
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

var (
	percent       = config.Between(0, 100)
	binWidth      = prefixOptional("bin.width", 1, config.From(1), "the width of a bin of rewards")
	firstLimit    = prefixOptional("confidence.limit", 95, percent, "the per cent of rewards that an interval holds at first")
	lastLimit     = prefixOptional("min.confidence.limit", 50, percent, "the per cent below which that limit never falls")
	limitStep     = prefixOptional("confidence.limit.reduction.step", 5, percent, "how far the limit falls at a time")
	limitInterval = prefixOptional("confidence.limit.reduction.round.interval", 50, config.From(1), "rounds between its falls")
	fewestRewards = prefixOptional("min.reward.distr.sample", 30, config.From(0), "picks are random until each action has this many rewards")

	intervalSettings = []config.Declared{binWidth, firstLimit, lastLimit, limitStep, limitInterval, fewestRewards}
)

func prefixOptional(key string, fallback int, allowed config.Range, summary string) config.Setting[int] {
	return config.Int(key, fallback, allowed, "interval estimator: "+summary).Or(key).Unprefixed()
}

// intervalEstimator picks the action whose confidence interval reaches highest.
// Intervals narrow as the rounds go by, so that it explores less and less.
type intervalEstimator struct {
	width                               int
	first, last, step, interval, fewest int64
}

func newIntervalEstimator(cfg config.Scope) *intervalEstimator {
	get := func(s config.Setting[int]) int64 { return int64(s.Get(cfg)) }
	return &intervalEstimator{
		width: min(binWidth.Get(cfg), record.MaxReward+1), // a wider bin holds no more, and could overflow a value
		first: get(firstLimit), last: get(lastLimit), step: get(limitStep), interval: get(limitInterval), fewest: get(fewestRewards),
	}
}

func (l *intervalEstimator) learn(a *arm, reward int) {
	bin := reward / l.width
	if missing := bin + 1 - len(a.bins); missing > 0 {
		a.bins = append(a.bins, make([]int64, missing)...)
	}
	a.bins[bin]++
	a.add(reward)
}

func (l *intervalEstimator) pick(arms []arm, e event) int {
	if slices.ContainsFunc(arms, func(a arm) bool { return a.count < l.fewest }) {
		draws := e.draws()
		return draws.Below(len(arms))
	}
	limit := l.limitAt(e.Round)
	return best(arms, func(a *arm) int {
		centre := a.mean() / l.width
		return (centre+reach(a.bins, centre, a.count*limit/100))*l.width + l.width/2
	})
}

// limitAt returns the confidence limit in per cent. No limit outlasts 100 steps, and more could overflow.
func (l *intervalEstimator) limitAt(round int64) int64 {
	return max(l.first-l.step*min((round-1)/l.interval, 100), l.last)
}

// reach returns the smallest r, from 1, for which the bins centre − r to
// centre + r hold the wanted number of rewards. All bins together must.
func reach(bins []int64, centre int, wanted int64) int {
	count := func(bin int) int64 {
		if uint(bin) < uint(len(bins)) {
			return bins[bin]
		}
		return 0
	}
	held := count(centre)
	for r := 1; ; r++ {
		if held += count(centre-r) + count(centre+r); held >= wanted {
			return r
		}
	}
}
