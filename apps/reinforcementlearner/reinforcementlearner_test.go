package reinforcementlearner_test

import (
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

func TestEveryLearnerSettlesOnTheBestPage(t *testing.T) {
	for _, kind := range []string{"intervalEstimator", "sampsonSampler", "optimisticSampsonSampler", "randomGreedyLearner"} {
		out := clitest.Run(t, "rl", "local", "--json", "--set", "rl.generator.count=8000", "--set", "rl.reward.spout.logical_rate=1000",
			"--set", "rl.learner.type="+kind, "--set", "rl.sink.class=ActionSink").Want(0).Stderr
		if n := strings.Count(out, ",page3\n"); n < 4500 {
			t.Errorf("%s picks page3 for %d of 8000 events", kind, n)
		}
	}
}

func TestTheGeneratorsEndTogether(t *testing.T) {
	for setting, want := range map[string]int64{"rl.generator.count=1": 1, "rl.generator.count=51": 52, "rl.generator.max_rounds=52": 54} {
		if got := clitest.Verified(t, "rl", "--set", setting, "--set", "rl.reward.source.class=RewardSource").Records; got != want {
			t.Errorf("%s gives %d records, want %d", setting, got, want)
		}
	}
}

func TestActionsAreChecked(t *testing.T) {
	clitest.Run(t, "rl", "local", "--set", "rl.learner.actions=a;b, a").Want(2, `"a" twice`)
	clitest.Run(t, "rl", "local", "--set", "rl.learner.actions=a,,b").Want(2, "rl.learner.actions")
	rewards := clitest.File(t, "rewards.csv", "page1,5\nPage2,5\n")
	clitest.Run(t, "rl", "local", "--records", "100", "--input", "reward="+rewards).Want(0, `rewards.csv:2: the action is "Page2"`)
}

func TestOldKeySetsTheThreads(t *testing.T) {
	if got := clitest.Verified(t, "rl", "--records", "100", "--set", "bolt.threads=3").Settings["rl.learner.threads"]; got != "3" {
		t.Errorf("the learner has %q threads, want 3", got)
	}
}
