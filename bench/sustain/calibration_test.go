package sustain_test

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/bench/sustain"
	"github.com/millrace-bench/millrace/bench/timing"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine/embedded"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// These tests calibrate the instrument: the real engine, pacer, stopwatch and
// search, on a simulated clock, with a bolt whose service time is known.

type numbered struct{ Number int }

type noParser struct{}

func (noParser) Parse(_ string, records []numbered) ([]numbered, error) { return records, nil }

var makingTakes = config.Int("generator.micros", 0, config.From(0), "")

func init() {
	parser.Register(config.Part{Name: "Numbers"}, func(config.Scope) parser.Parser[numbered] { return noParser{} })
	generator.Register(config.Part{Name: "Numbers", Settings: []config.Declared{makingTakes}}, func(cfg config.Scope) generator.Generator[numbered] {
		takes := time.Duration(makingTakes.Get(cfg)) * time.Microsecond
		return generator.Generator[numbered]{Start: func(generator.Task) func(*numbered) bool {
			made := 0
			return func(r *numbered) bool {
				time.Sleep(takes)
				r.Number, made = made, made+1
				return true
			}
		}}
	})
}

// rig is a topology of one bolt, which takes service(n) over record n.
type rig struct {
	service  func(n int) time.Duration
	set      []string
	schedule timing.Schedule
}

func always(d time.Duration) func(int) time.Duration { return func(int) time.Duration { return d } }

var usual = timing.Schedule{MinWarmup: 3, MaxWarmup: 15, Window: 5}

func (r rig) time(t *testing.T, rate, windows float64) (run *results.Run) {
	app := topology.App{Name: "rig", Prefix: "rig", Wire: func(t *topology.Topology) {
		numbers := spout.From[numbered](t, spout.Spec{Parser: "Numbers", Generator: "Numbers"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "server", Threads: "server"},
			topology.Shuffle(numbers, func(n *numbered, out *topology.Out[numbered]) {
				time.Sleep(r.service(n.Number))
				out.Emit(*n)
			})))
	}}
	cfg, _ := config.Load("", append(r.set, "topology.batch_size=4")...)
	r.schedule.Window *= windows
	synctest.Test(t, func(t *testing.T) {
		trial, err := bench.Prepare(bench.Job{App: app, Config: cfg, Engine: "go", Rate: rate, Runtime: time.Hour, Warmup: new(time.Duration)})
		if err != nil {
			t.Fatal(err)
		}
		trial.Executor = embedded.Engine{Sleep: time.Sleep}
		if run, err = timing.Run(t.Context(), trial, r.schedule, bench.Session{}); err != nil {
			t.Fatal(err)
		}
	})
	return run
}

func (r rig) search(t *testing.T, sloMs float64) (*results.Search, error) {
	run, err := sustain.Search(func(rate, windows float64) (*results.Run, error) { return r.time(t, rate, windows), nil },
		sloMs, func(s results.Step) { t.Logf("%.1f a second: %q", s.Rate, s.Limit) })
	return run.Search, err
}

func within(got, want, share float64) bool { return math.Abs(got/want-1) <= share }

func TestAKnownServiceTimeGivesTheKnownRate(t *testing.T) {
	for _, c := range []struct {
		name    string
		service time.Duration
		set     []string
		sloMs   float64
		want    float64
		limits  string
	}{
		{"one thread", 4 * time.Millisecond, nil, 100, 250, "backlog latency"},
		{"a bound that never binds", 4 * time.Millisecond, nil, 1e6, 250, "backlog"},
		{"two threads behind a queue", 10 * time.Millisecond, []string{"rig.server.threads=2"}, 200, 200, "backlog latency"},
		{"a slow generator", time.Millisecond, []string{"rig.generator.micros=5000", "topology.fuse=none"}, 200, 200, "generator"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := rig{service: always(c.service), set: c.set, schedule: usual}.search(t, c.sloMs)
			if err != nil || !within(s.Rate, c.want, 0.05) || !strings.Contains(c.limits, string(s.Limit)) {
				t.Fatalf("%.1f a second, limited by %s (%v), want %v and %s", s.Rate, s.Limit, err, c.want, c.limits)
			}
			if last := s.Steps[len(s.Steps)-1]; !last.Confirming || last.Rate != s.Rate || last.Limit != "" {
				t.Errorf("the last step is %+v, want the one that confirms the rate", last)
			}
		})
	}
}

func TestABoundBelowTheServiceTimeGivesNoRate(t *testing.T) {
	if s, err := (rig{service: always(4 * time.Millisecond), schedule: usual}).search(t, 1); err == nil || s.Rate != 0 {
		t.Fatalf("%v a second is sustained, with the error %v", s.Rate, err)
	}
}

func TestTheLongerRunLowersARateThatDoesNotLast(t *testing.T) {
	tiring := func(n int) time.Duration { // the short runs end before record 2,500
		if n > 2500 {
			return 5 * time.Millisecond
		}
		return 4 * time.Millisecond
	}
	if s, err := (rig{service: tiring, schedule: usual}).search(t, 100); err != nil || s.Rate > 205 || s.Rate < 150 {
		t.Fatalf("%v a second (%v), want at most 200", s.Rate, err)
	}
}

// One record in 4,000 meets the stall itself. Timed from when each was sent,
// as under coordinated omission, p99 would be the service time.
func TestAStallShowsInP99(t *testing.T) {
	stalling := func(n int) time.Duration {
		if n == 2000 {
			return time.Second
		}
		return time.Millisecond
	}
	calm := rig{service: always(time.Millisecond), schedule: usual}.time(t, 200, 4).Window.Latency
	stalled := rig{service: stalling, schedule: usual}.time(t, 200, 4).Window.Latency
	// The 40 slowest are the stalled one and those due next. Each waits 4 ms less than the one before.
	if calm.P99 > 2 || !within(stalled.P99, 1000-40*4, 0.05) || stalled.P50 > 2 {
		t.Errorf("latency is %+v without the stall, and %+v with it", calm, stalled)
	}
}

func TestWarmUpLastsUntilThroughputIsSteady(t *testing.T) {
	warming := func(n int) time.Duration {
		return max(2*time.Millisecond-time.Duration(n)*250, 400*time.Microsecond)
	}
	if w := (rig{service: warming, schedule: usual}).time(t, 0, 1).Window; !w.Steady || w.WarmupSeconds < 7.7 || !within(w.Throughput(), 2500, 0.01) {
		t.Errorf("after %v s (steady: %v) throughput is %v, want 2,500 once 7.7 s have passed", w.WarmupSeconds, w.Steady, w.Throughput())
	}
	var spent time.Duration
	slowing := func(int) time.Duration { // by 5% a second
		takes := time.Duration(5e5 * math.Pow(1.05, spent.Seconds()))
		spent += takes
		return takes
	}
	if w := (rig{service: slowing, schedule: usual}).time(t, 0, 1).Window; w.Steady || !within(w.WarmupSeconds, usual.MaxWarmup, 0.01) {
		t.Errorf("a throughput that keeps falling is timed after %v s (steady: %v)", w.WarmupSeconds, w.Steady)
	}
}

func TestAWindowHoldsWholeLaps(t *testing.T) {
	for lap, want := range map[int64]float64{500: 1500, 3000: 3000} {
		schedule := usual
		schedule.Lap = lap
		if w := (rig{service: always(4 * time.Millisecond), schedule: schedule}).time(t, 0, 1).Window; !within(float64(w.Records), want, 0.01) {
			t.Errorf("with laps of %d the window has %d records, want %v", lap, w.Records, want)
		}
	}
}

func TestASlowerEngineDiffersAndAnEqualOneDoesNot(t *testing.T) {
	figure := func(seed uint64, micros float64) *results.Figure {
		random := generator.Sequence(seed, 0)
		var rates []float64
		for range 6 {
			mean := micros * (1 + 0.02*random.NormFloat64()) // runs differ, and so do records
			noisy := func(int) time.Duration { return time.Duration(1000 * mean * (0.5 + random.Float64())) }
			rates = append(rates, rig{service: noisy, schedule: usual}.time(t, 0, 1).Window.Throughput())
		}
		return results.NewFigure(rates...)
	}
	base := figure(1, 8000)
	if same := figure(2, 8000).Against(base); same.String() != "none" {
		t.Errorf("an equal engine differs by %v", same)
	}
	if slower := figure(3, 10000).Against(base); !slower.Real || !within(slower.Ratio, 0.8, 0.05) {
		t.Errorf("an engine that is 20%% slower differs by %v", slower)
	}
}
