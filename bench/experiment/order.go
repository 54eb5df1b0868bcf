package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/fresh"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/bench/timing"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/topology"
)

// order is one run, as its process is told it.
type order struct {
	App     topology.Ref
	Engine  string
	Config  string
	Set     []string
	Options topology.Options
	Target  engine.Target
	Count   int64 // the records that each generator makes, unless the settings say; 0 for no end

	// One of these four says what to do.
	Survey   bool
	Verify   int64 // so many records
	Schedule timing.Schedule
	Faults   []string

	Rate    float64
	Seconds float64       // of a fault test
	Answer  *bench.Answer // the reference's, if an earlier run has worked it out

	oneThread bool
}

// reply is what came of an order.
type reply struct {
	Run    results.Run
	Count  int64 // from a survey
	Answer *bench.Answer
}

// Serve is the body of a run's process: it reads an order and carries it out.
// It gives the run up if stdin ends, which shows that the experiment has.
func Serve(ctx context.Context, stdin io.Reader) error {
	return fresh.Serve(ctx, stdin, func(ctx context.Context, o order) (r reply) {
		if err := o.carryOut(ctx, &r); err != nil {
			r.Run.Error = err.Error()
		}
		return r
	})
}

// quiet drops what console sinks and reporters print, which would be timed too.
var quiet = bench.Session{Console: io.Discard, Log: io.Discard}

func (o order) carryOut(ctx context.Context, r *reply) error {
	if o.Survey {
		return o.survey(ctx, r)
	}
	trial, err := o.prepare()
	if err != nil {
		return err
	}
	if len(o.Faults) > 0 {
		if r.Run.Result, err = trial.Run(ctx, quiet); r.Run.Result != nil {
			r.Run.Result.Throughput = 0 // it would only be the rate
		}
		return err
	}
	if o.Verify > 0 {
		trial.Answer = o.Answer
		r.Run.Result, err = trial.Run(ctx, quiet)
		r.Answer = trial.Answer
		return err
	}
	run, err := timing.Run(ctx, trial, o.Schedule, quiet)
	if err == nil {
		r.Run = *run
	}
	return err
}

// untilStopped is the runtime of a run that its stopwatch ends.
const untilStopped = 365 * 24 * time.Hour

func (o order) prepare() (*bench.Trial, error) {
	app, err := o.App.Find()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(o.Config, o.Set...)
	if err != nil {
		return nil, err
	}
	cfg.Underlay(app.Given)
	scope := cfg.Scope(app.Prefix)
	var added []string
	if o.Count > 0 && !generator.Count.IsSet(scope) {
		added = append(added, generator.Count.Key(scope)+"="+strconv.FormatInt(o.Count, 10))
	}
	runtime := untilStopped
	if len(o.Faults) > 0 {
		runtime = time.Duration(o.Seconds * float64(time.Second))
	} else if o.Rate > 0 { // a cold engine then meets the rate gradually, and starts with no backlog
		added = append(added, app.Prefix+".spout.shape=ramp", fmt.Sprint(app.Prefix, ".spout.shape.period=", max(o.Schedule.MinWarmup/2, 0.1)))
	}
	if cfg, err = config.Load(o.Config, append(added, o.Set...)...); err != nil {
		return nil, err
	}
	return bench.Prepare(bench.Job{
		App: app, Config: cfg, Options: o.Options, Engine: o.Engine, Target: o.Target,
		Records: o.Verify, Verify: o.Verify > 0, Rate: o.Rate, Runtime: runtime, Warmup: new(time.Duration), Faults: o.Faults,
	})
}

// The usual range is as many records as make about usualTuples tuples, up to
// mostRecords. It depends on no clock, so it is the same on every machine.
const (
	probeRecords = 10_000
	usualTuples  = 5_000_000
	mostRecords  = 1_000_000
)

// survey settles the generators' count, and finds how many records a lap then has.
func (o order) survey(ctx context.Context, r *reply) error {
	o.Options.Replay = false
	once := func(count int64) (*bench.Result, error) {
		o.Count = count
		trial, err := o.prepare()
		if err != nil {
			return nil, err
		}
		if trial.Plan.Topology.Endless() {
			return nil, errors.New("the input has no end, want a file or a generator")
		}
		return trial.Run(ctx, quiet)
	}
	if r.Count = o.Count; r.Count == 0 {
		probe, err := once(probeRecords)
		if err != nil {
			return err
		}
		tuples := int64(1)
		for _, c := range probe.Components {
			tuples += c.Received
		}
		r.Count = roundDown(min(usualTuples*probeRecords/tuples, mostRecords))
	}
	lap, err := once(r.Count)
	if err == nil {
		r.Run.Range = lap.Records
	}
	return err
}

// roundDown returns 1, 2 or 5 times a power of ten.
func roundDown(n int64) int64 {
	power := int64(1)
	for power*10 <= n {
		power *= 10
	}
	return power * [...]int64{1, 1, 2, 2, 2, 5, 5, 5, 5, 5}[n/power]
}
