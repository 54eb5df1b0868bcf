package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/topology"
)

func TestPlans(t *testing.T) {
	for _, c := range []struct {
		app      topology.App
		settings string
		want     string
	}{
		{find(t, "wc"), "", "1 spout + splitSentence + wordCount + sink"},
		{find(t, "wc"), "topology.fuse=forward", "1 spout + splitSentence, 1 wordCount + sink"},
		{find(t, "wc"), "topology.fuse=none", "1 spout, 1 splitSentence, 1 wordCount, 1 sink"},
		{find(t, "wc"), "wc.spout.threads=2 wc.splitter.threads=2 wc.counter.threads=2", "2 spout + splitSentence, 2 wordCount, 1 sink"},
		{find(t, "fd"), "fd.predictor.threads=3 fd.sink.threads=3", "1 spout, 3 predictorBolt + sink"},
		{course, "", "1 left + right + fork + fold + total + sweep + folded + rest"},
		// Fusing sweep with fold, or rest with fold's stage, would make a cycle through total.
		{course, "co.total.threads=2", "1 left + right + fork + fold + folded, 2 total, 1 sweep + rest"},
		// The left spout's second task has no right spout, so fork's inputs are not both forward.
		{course, "co.left.spout.threads=2 co.fork.threads=2", "2 left + right, 2 fork, 1 fold + total + sweep + folded + rest"},
	} {
		var stages []string
		for _, stage := range prepare(t, bench.Job{App: c.app}, strings.Fields(c.settings)...).Plan.Stages {
			stages = append(stages, fmt.Sprint(stage.Tasks, " ", stage.Name()))
		}
		if got := strings.Join(stages, ", "); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.app.Name, c.settings, got, c.want)
		}
	}
}
