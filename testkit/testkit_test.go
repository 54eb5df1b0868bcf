package testkit_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/apps/wordcount"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

type readings = *topology.Stream[record.Reading]

var (
	values   = &topology.Metric{Name: "value"}
	negative = &topology.Tally{Name: "negative readings"}
)

// sums emits each device's sum at every full second.
func sums(in readings) readings {
	return topology.Bolt(topology.Component{Name: "sums", Threads: "sums", Ordered: true},
		topology.Fields(in, topology.Field[record.Reading, string]("device_id"), func(r *record.Reading, sum *float64, out *topology.Out[record.Reading]) {
			if out.Observe(values, r.Value); r.Value < 0 {
				out.Count(negative)
				out.SetHealth(errors.New("a reading is negative"))
			}
			*sum += r.Value
			out.SetTimer(out.NextMultiple(1000))
		}),
		topology.OnTimer(func(device string, sum *float64, out *topology.Out[record.Reading]) {
			out.Emit(record.Reading{DeviceID: device, Timestamp: record.Time(out.Time()), Value: *sum})
			out.Drop()
		}))
}

func TestFeedRunsOnEventTime(t *testing.T) {
	input := []record.Reading{{DeviceID: "a", Timestamp: 10, Value: 1}, {DeviceID: "a", Timestamp: 999, Value: 2}, {DeviceID: "b", Timestamp: 5000, Value: -4}}
	want := []record.Reading{{DeviceID: "a", Timestamp: 1000, Value: 3}, {DeviceID: "b", Timestamp: 6000, Value: -4}}
	for _, settings := range [][]string{nil, {"app.sums.threads=3", "topology.batch_size=1"}} {
		got, outcome := testkit.Feed(t, sums, input, settings...)
		slices.SortFunc(got, func(a, b record.Reading) int { return int(a.Timestamp - b.Timestamp) })
		if !slices.Equal(got, want) || outcome.Counted(negative) != 1 || !slices.Equal(outcome.Unhealthy, []string{"sums: a reading is negative"}) {
			t.Errorf("%q: got %v, with %q and %q", settings, got, outcome.Remarks(), outcome.Unhealthy)
		}
		if own := outcome.Components[1].Metrics[0]; own != (metrics.Own{Name: "value", Count: 3, Sum: -1, Min: -4, Max: 2, Last: own.Last}) {
			t.Errorf("%q: the metric is %+v", settings, own)
		}
	}
}

func TestAMetricStaysFinite(t *testing.T) {
	_, outcome := testkit.Feed(t, sums, []record.Reading{{Value: math.NaN()}, {Value: math.MaxFloat64}, {Value: math.MaxFloat64}, {Value: math.Inf(1)}})
	if own := outcome.Components[1].Metrics; len(own) != 2 || own[0].Count != 2 || own[0].Sum != math.MaxFloat64 || own[1].Count != 2 {
		t.Errorf("the metrics are %+v, want two values and two left out", own)
	}
}

func TestRunKeepsTheResultsAndWritesThemToo(t *testing.T) {
	got := testkit.Run(t, testkit.Job{App: "word-count", Input: "row row\n", Set: []string{"app.sink.class=ConsoleSink"}})
	testkit.SameRows(t, got.Rows(""), []string{`{"count":2,"word":"row"}`, `{"word":"row","count":1}`})
	if counts := testkit.Results[wordcount.Count](got, "sink"); len(counts) != 2 || counts[1].Count != 2 || got.Console != "word=row, count=1\nword=row, count=2\n" {
		t.Errorf("got %v, and the console has %q", counts, got.Console)
	}
}

// failing stands in for a test, and keeps why it would have failed.
type failing struct {
	testing.TB
	said string
}

func (f *failing) Errorf(format string, args ...any) { f.said += fmt.Sprintf(format, args...) }
func (f *failing) Fatalf(format string, args ...any) { f.Fatal(fmt.Sprintf(format, args...)) }
func (f *failing) Fatal(args ...any) {
	f.said += fmt.Sprint(args...)
	runtime.Goexit()
}

func init() {
	generator.Register(config.Part{Name: "Unseeded"}, func(config.Scope) generator.Generator[record.Reading] {
		var n float64
		next := func(r *record.Reading) bool { n++; r.Value = n; return true }
		return generator.Generator[record.Reading]{Start: func(generator.Task) func(*record.Reading) bool { return next }}
	})
}

func TestMistakesFailTheTest(t *testing.T) {
	var kept float64
	ownState := func(in readings) readings {
		return topology.Bolt(topology.Component{Name: "bolt"}, topology.Shuffle(in, func(_ *record.Reading, out *topology.Out[record.Reading]) {
			kept++
			out.Emit(record.Reading{Value: kept})
		}))
	}
	job := testkit.Job{App: "wc", Input: "row"}
	for want, mistake := range map[string]func(testing.TB){
		"output has the digest":      func(t testing.TB) { testkit.Feed(t, ownState, make([]record.Reading, 1)) },
		"app.sums.thread is not":     func(t testing.TB) { testkit.Feed(t, sums, make([]record.Reading, 1), "app.sums.thread=2") },
		"has no end":                 func(t testing.TB) { testkit.Run(t, testkit.Job{App: "wc"}) },
		"must import":                func(t testing.TB) { testkit.Run(t, testkit.Job{App: "sd"}) },
		"wc ran":                     func(t testing.TB) { testkit.Refused(t, job) },
		`want one of ["sink"]`:       func(t testing.TB) { testkit.Run(t, job).Rows("counts") },
		"takes wordcount.Count":      func(t testing.TB) { testkit.Results[record.Text](testkit.Run(t, job), "") },
		"remarks lack":               func(t testing.TB) { testkit.Run(t, job).Remarked("unreadable") },
		`"SensorParser"`:             func(t testing.TB) { testkit.Parser[record.Reading](t, "StringParser") },
		"want temp, humid":           func(t testing.TB) { testkit.Parser[record.Reading](t, "SensorParser", "app.parser.value_field=x") },
		"other records":              func(t testing.TB) { testkit.Generate[record.Reading](t, "Unseeded", 1) },
		"0 of 1 results are right\n": func(t testing.TB) { testkit.SameRows(t, []string{`{"n":1}`}, []string{`{"n":2}`}) },
	} {
		f, done := &failing{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			mistake(f)
		}()
		if <-done; !strings.Contains(f.said, want) {
			t.Errorf("the test says %q, want a failure with %q", f.said, want)
		}
	}
}

func TestGenerateFollowsTheSeed(t *testing.T) {
	first, other := testkit.Generate[record.Reading](t, "SensorGenerator", 5), testkit.Generate[record.Reading](t, "SensorGenerator", 5, "app.generator.seed=2")
	if len(first) != 5 || slices.Equal(first, other) {
		t.Errorf("seed 1 gives %v, and seed 2 %v", first, other)
	}
}
