package reinforcementlearner

import (
	"math"

	"github.com/millrace-bench/millrace/config"
)

var (
	randomProb   = config.Float("random.selection.prob", 0.5, config.Between(0, 1), "greedy learner: p, the highest chance of a random pick")
	fallConstant = config.Float("prob.reduction.constant", 1, config.From(0), "greedy learner: c, which puts off the fall of that chance")
	fallShape    = config.Choice("prob.reduction.algorithm", []string{"linear", "logLinear"}, "greedy learner: the chance is p × c / round, or that × ln round")

	greedySettings = []config.Declared{randomProb, fallConstant, fallShape}
)

// randomGreedy picks the action with the best mean, or any one with a chance that falls round by round.
type randomGreedy struct {
	prob, constant float64
	logarithmic    bool
}

func newRandomGreedy(cfg config.Scope) *randomGreedy {
	return &randomGreedy{prob: randomProb.Get(cfg), constant: fallConstant.Get(cfg), logarithmic: fallShape.Get(cfg) == "logLinear"}
}

func (l *randomGreedy) learn(a *arm, reward int) { a.add(reward) }

func (l *randomGreedy) pick(arms []arm, e event) int {
	if draws := e.draws(); draws.Unit() < l.chanceAt(float64(e.Round)) {
		return draws.Below(len(arms))
	}
	return best(arms, (*arm).mean)
}

func (l *randomGreedy) chanceAt(round float64) float64 {
	weight := l.prob * l.constant
	if l.logarithmic {
		weight *= math.Log(round)
	}
	return min(weight/round, l.prob)
}
