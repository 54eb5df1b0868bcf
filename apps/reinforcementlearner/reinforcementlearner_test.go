package reinforcementlearner_test

import (
	"strings"
	"testing"

	_ "github.com/millrace-bench/millrace/apps/reinforcementlearner"
	"github.com/millrace-bench/millrace/testkit"
)

func job(settings ...string) testkit.Job { return testkit.Job{App: "rl", Set: settings} }

func TestEveryLearnerSettlesOnTheBestPage(t *testing.T) {
	for _, kind := range []string{"intervalEstimator", "sampsonSampler", "optimisticSampsonSampler", "randomGreedyLearner"} {
		out := testkit.Run(t, job("rl.generator.count=8000", "rl.reward.spout.logical_rate=1000", "rl.learner.type="+kind, "rl.sink.class=ActionSink")).Console
		if n := strings.Count(out, ",page3\n"); n < 4500 {
			t.Errorf("%s picks page3 for %d of 8000 events", kind, n)
		}
	}
}

func TestTheGeneratorsEndTogether(t *testing.T) {
	for setting, want := range map[string]int64{"rl.generator.count=1": 1, "rl.generator.count=51": 52, "rl.generator.max_rounds=52": 54} {
		if got := testkit.Run(t, job(setting, "rl.reward.source.class=RewardSource")).Records; got != want {
			t.Errorf("%s gives %d records, want %d", setting, got, want)
		}
	}
}

func TestActionsAreChecked(t *testing.T) {
	testkit.Refused(t, job("rl.learner.actions=a;b, a"), `"a" twice`)
	testkit.Refused(t, job("rl.learner.actions=a,,b"), "rl.learner.actions")
	testkit.Run(t, testkit.Job{App: "rl", Records: 100, Inputs: map[string]string{"reward": "page1,5\nPage2,5\n"}}).Remarked(`reward:2: the action is "Page2"`)
}

func TestOldKeySetsTheThreads(t *testing.T) {
	if got := testkit.Run(t, testkit.Job{App: "rl", Records: 100, Set: []string{"bolt.threads=3"}}).Settings["rl.learner.threads"]; got != "3" {
		t.Errorf("the learner has %q threads, want 3", got)
	}
}
