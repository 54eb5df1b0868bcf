// Package reinforcementlearner answers: which page should this visitor be shown?
//
// It is a multi-armed bandit. For each event (a visit) it picks an action (a
// page), going by the rewards (click rates) that the actions have earned so far.
// Rewards go to every task; events are shared out and change no state. The
// learners are those of Pranab Ghosh's avenir.
//
//	eventSpout ------> reinforcementLearner -> sink
//	rewardSpout -all-/
package reinforcementlearner

import (
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// The keys without a prefix are those of storm-applications' own settings file, with its spelling.
var (
	learnerType = config.Choice("learner.type", []string{"intervalEstimator", "sampsonSampler", "optimisticSampsonSampler", "randomGreedyLearner"},
		"how an action is picked").Or("reinforcement.learrner.type").Unprefixed()
	actionNames = config.List(config.Text("learner.actions", "", "the actions, none of them twice"), "page1,page2,page3").
			Or("reinforcement.learrner.actions").Unprefixed()
	seed = config.Seed("learner.seed", "the seed of the learner's draws")

	withNoEffect = []string{
		"reinforcement.learrner.action.writer", "redis.*", "spout.threads", "num.workers", "debug.on", "log.message.count.interval", "replay.failed.message",
	}
)

func init() {
	topology.Register(topology.App{
		Name:     "reinforcement-learner",
		Prefix:   prefix,
		Summary:  "picks a page for each visit, as a multi-armed bandit that learns from rewards",
		Settings: slices.Concat([]config.Declared{learnerType, actionNames, seed}, intervalSettings, samplerSettings, greedySettings),
		Wire:     wire,
	})
}

const prefix = "rl"

// Choice is the action picked for an event.
type Choice struct {
	record.Visit
	Action string `json:"action"`
}

var (
	eventInput  = spout.Spec{Name: "eventSpout", Key: "event", Parser: "LearnerParser", Generator: "CTRGenerator"}
	rewardInput = spout.Spec{Name: "rewardSpout", Key: "reward", Parser: "LearnerParser", Generator: "RewardGenerator", LogicalRate: 20}
	learnerBolt = topology.Component{Name: "reinforcementLearner", Threads: "learner", OldThreads: "bolt.threads", Ordered: true}
)

func wire(t *topology.Topology) {
	t.Config.Config().Ignore(withNoEffect...)
	b := newBandit(t.Config)

	events := spout.From[record.Visit](t, eventInput)
	rewards := spout.From[record.Reward](t, rewardInput)
	choices := topology.Bolt(learnerBolt, topology.Shuffle(events, b.choose), topology.Broadcast(rewards, b.reward))
	sink.To(sink.Spec{}, choices)
}

// actions numbers the actions from 0, in the order of their setting.
type actions struct {
	names   []string
	numbers map[string]int
}

// actionsOf gives the learner, its parser and its generator the same actions, whatever their scope.
func actionsOf(cfg config.Scope) actions {
	cfg = cfg.Config().Scope(prefix)
	a := actions{names: actionNames.Get(cfg), numbers: map[string]int{}}
	for number, name := range a.names {
		if _, repeated := a.numbers[name]; repeated {
			actionNames.Fail(cfg, "which has %q twice", name)
		}
		a.numbers[name] = number
	}
	return a
}

// learner is one way to pick. It only reads the arms when it does.
type learner interface {
	learn(a *arm, reward int)
	pick(arms []arm, e event) (action int)
}

type bandit struct {
	actions
	learner learner
	seed    uint64
	untried []arm // stands for a task's state until its first reward
}

func newBandit(cfg config.Scope) *bandit {
	b := &bandit{actions: actionsOf(cfg), seed: seed.Get(cfg)}
	b.untried = make([]arm, len(b.names))
	switch kind := learnerType.Get(cfg); kind {
	case "intervalEstimator":
		b.learner = newIntervalEstimator(cfg)
	case "randomGreedyLearner":
		b.learner = newRandomGreedy(cfg)
	default:
		b.learner = newSampler(cfg, kind == "optimisticSampsonSampler")
	}
	return b
}

func (b *bandit) choose(visit *record.Visit, out *topology.Out[Choice]) {
	arms := *topology.Shared[[]arm](out.Context)
	if len(arms) == 0 {
		arms = b.untried
	}
	out.Emit(Choice{Visit: *visit, Action: b.names[b.learner.pick(arms, event{Visit: visit, seed: b.seed})]})
}

// Only a parser or generator of the user's own lets such a record through.
var strayRewards = &topology.Tally{Name: "rewards left out for an unknown action or their size"}

func (b *bandit) reward(r *record.Reward, arms *[]arm, out *topology.Out[Choice]) {
	action, known := b.numbers[r.Action]
	if !known || r.Reward < 0 || r.Reward > record.MaxReward {
		out.Count(strayRewards)
		return
	}
	if len(*arms) == 0 {
		*arms = slices.Clone(b.untried)
	}
	b.learner.learn(&(*arms)[action], r.Reward)
}
