package bench_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// through is an application of one bolt.
func through(handle func(*record.Text, *topology.Out[record.Text])) topology.App {
	return topology.App{Name: "through", Prefix: "th", Wire: func(t *topology.Topology) {
		lines := spout.From[record.Text](t, spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "middle", Threads: "middle"}, topology.Shuffle(lines, handle)))
	}}
}

func TestAPanicEndsTheRunWithTheBoltsName(t *testing.T) {
	app := through(func(*record.Text, *topology.Out[record.Text]) { panic("out of grain") })
	for _, threads := range []string{"1", "3"} {
		result, err := prepare(t, bench.Job{App: app}, "th.middle.threads="+threads).Run(t.Context(), bench.Session{})
		if result != nil || err == nil || !strings.Contains(err.Error(), "middle: panic: out of grain") {
			t.Errorf("%s threads: got %v, %v", threads, result, err)
		}
	}
}

// Only a lower bound is asserted, so a slow machine cannot fail this.
func TestAStallShowsInTheLatencyOfTheRecordsThatWereDueDuringIt(t *testing.T) {
	const stall = 100 * time.Millisecond
	app := through(func(line *record.Text, out *topology.Out[record.Text]) {
		if out.Time() == 0 {
			time.Sleep(stall)
		}
		out.Emit(*line)
	})
	// All 100 are due within the first 10 ms.
	result, err := prepare(t, bench.Job{App: app, Rate: 10000, Records: 100}).Run(t.Context(), bench.Session{})
	if err != nil || result.AtSaturation || result.Latency.P50 < 90 {
		t.Errorf("got %v and %+v, want a median of 90 ms or more", err, result.Latency)
	}
}

func TestARateIsNeverExceeded(t *testing.T) {
	result, err := prepare(t, bench.Job{App: find(t, "sd"), Rate: 10000, Records: 501}).Run(t.Context(), bench.Session{})
	if err != nil || result.Seconds < 0.0499 {
		t.Errorf("got %v and %v s, want 0.05 s or more", err, result.Seconds)
	}
}

func TestTheSteadyStateAllocatesNothingForATuple(t *testing.T) {
	for _, name := range []string{"wc", "sd", "fd"} {
		for _, parallelism := range []int{1, 2} {
			allocations := func(records int64) float64 {
				job := bench.Job{App: find(t, name), Records: records, Options: topology.Options{Replay: true, Parallelism: parallelism}}
				trial := prepare(t, job, name+".generator.count=10000")
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				if _, err := trial.Run(t.Context(), bench.Session{}); err != nil {
					t.Fatal(err)
				}
				runtime.ReadMemStats(&after)
				return float64(after.Mallocs - before.Mallocs)
			}
			if each := (allocations(160_000) - allocations(60_000)) / 100_000; each > 0.02 {
				t.Errorf("%s at parallelism %d: %.3f allocations a record", name, parallelism, each)
			}
		}
	}
}
