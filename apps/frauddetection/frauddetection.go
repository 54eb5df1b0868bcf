// Package frauddetection answers: whose latest card transactions are too unlikely?
//
// Each transaction is labelled with a state, and a Markov model says how likely
// one state is to follow another. The method is that of Pranab Ghosh's beymani.
//
//	spout -entity_id-> predictorBolt -entity_id-> sink
package frauddetection

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	modelKind = config.Choice("predictor.model", []string{"mm"}, "the kind of model; Markov is the only one")
	modelPath = config.Path("markov.model.key", "a model file; the built-in model if unset")
	local     = config.Bool("local.predictor", true, "scores the last few states, and not the customer's whole history")
	window    = config.Int("state.seq.window.size", 5, config.From(2), "states in the window, if local")
	ordinal   = config.Int("state.ordinal", 1, config.Between(0, 10000), "which field after the customer is the state, from 0")
	algorithm = config.Choice("detection.algorithm", []string{"missProbability", "missRate", "entropyReduction"}, "how a step is scored")
	threshold = config.Float("metric.threshold", 0.96, config.AnyNumber, "a score above this is reported")
)

func init() {
	topology.Register(topology.App{
		Name:     "fraud-detection",
		Prefix:   "fd",
		Summary:  "reports customers whose card transactions a Markov model finds unlikely",
		Settings: []config.Declared{modelKind, modelPath, local, window, ordinal, algorithm, threshold},
		Wire:     wire,
	})
}

// Outlier is a customer whose score is above the threshold.
type Outlier struct {
	EntityID string  `json:"entity_id"`
	Score    float64 `json:"score"`
	States   string  `json:"states"` // the window, oldest first, joined by commas
}

var (
	input     = spout.Spec{Parser: "TransactionParser", Generator: "TransactionGenerator"}
	predictor = topology.Component{Name: "predictorBolt", Threads: "predictor", Ordered: true}

	byCustomer = topology.Field[record.Transaction, string]("entity_id")
	byOutlier  = topology.Field[Outlier, string]("entity_id")
)

func wire(t *topology.Topology) {
	transactions := spout.From[record.Transaction](t, input)
	outliers := topology.Bolt(predictor, topology.Fields(transactions, byCustomer, newScorer(t.Config).predict))
	sink.ByKey(sink.Spec{}, byOutlier.Kept(), outliers)
}

// customer is a customer's latest states, and the sums over all steps so far if not local.
type customer struct {
	states       bolt.Window[state]
	miss, weight float64
}

type scorer struct {
	model     *model
	step      step
	local     bool
	size      int
	ordinal   int
	threshold float64
}

// margin keeps rounding from deciding a score that equals the threshold.
const margin = 1e-8

// Only a parser of the user's own lets such a record through.
var stateless = &topology.Tally{Name: "transactions left out for want of a known state"}

func newScorer(cfg config.Scope) *scorer {
	s := &scorer{
		model: modelOf(cfg), step: steps[algorithm.Get(cfg)],
		local: local.Get(cfg), size: window.Get(cfg), ordinal: ordinal.Get(cfg), threshold: threshold.Get(cfg),
	}
	if !s.local {
		s.size = 2
	}
	return s
}

func (s *scorer) predict(t *record.Transaction, c *customer, out *topology.Out[Outlier]) {
	latest, err := s.model.stateIn(t.RecordData, s.ordinal)
	if err != nil {
		out.Count(stateless)
		return
	}
	if c.states.Push(latest, s.size); c.states.Len() < s.size {
		return
	}
	if score := s.score(c); score > s.threshold+margin {
		text := topology.Scratch[[]byte](out.Context)
		*text = s.model.appendNames((*text)[:0], &c.states)
		out.Emit(Outlier{EntityID: t.EntityID, Score: score, States: out.Text(*text)})
	}
}

// score returns the sum of the misses over the sum of the weights: of the steps
// in the window if local, and otherwise of all the customer's steps.
func (s *scorer) score(c *customer) float64 {
	if s.local {
		c.miss, c.weight = 0, 0
	}
	for i := 1; i < s.size; i++ {
		miss, weight := s.step(s.model.chances[c.states.At(i-1)], c.states.At(i))
		c.miss, c.weight = c.miss+miss, c.weight+weight
	}
	if c.weight == 0 {
		return 0
	}
	return c.miss / c.weight
}
