// Package timing times one run for a comparison: it warms up until throughput
// is steady, times a window, and ends the run. It keeps the run's timeline,
// latency curve and graph as well.
//
// It reads only the run's own clock, so a simulated one calibrates it.
package timing

import (
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// Schedule says how long the parts of a run are, in seconds.
type Schedule struct {
	MinWarmup, MaxWarmup float64
	Window               float64
	// Lap is the records in a lap of a replayed input. An unpaced window runs
	// on to a whole number of laps, so that each record counts equally often.
	Lap int64
}

const (
	lookEvery = 5 * time.Millisecond
	// Throughput is steady if the last three thirds of the shortest warm-up
	// are within the one share of the fastest of them, and do not keep rising
	// or falling by the other, as they do while a JIT compiler is at work.
	steadyWithin, driftOver = 0.1, 0.02
	// A paced run is steady once its backlog is below this many seconds of input.
	caughtUp = 0.1
	// samplesInWindow is how fine the timeline is.
	samplesInWindow = 30
)

// Run executes a trial whose input outlasts the schedule. It fills in a run's Result, Window and Graph.
func Run(ctx context.Context, trial *bench.Trial, schedule Schedule, session bench.Session) (*results.Run, error) {
	watch := &stopwatch{Engine: trial.Executor, Schedule: schedule}
	trial.Executor = watch
	result, err := trial.Run(ctx, session)
	if err != nil {
		return nil, err
	}
	if watch.to.seconds == 0 {
		return nil, errors.New("the input ended before the window did; --replay loops over it")
	}
	w := watch.window()
	if w.Records == 0 && result.Rate == 0 {
		return nil, errors.New("no record's work reached the sinks in the window; want a longer --window")
	}
	// CPU time is read as the run ends, so the part for the records that drained is left out.
	cpu := (metrics.CPUTime() - watch.warmCPU).Seconds()
	if result.Cluster != nil {
		cpu += result.Cluster.WarmCPUSeconds
	}
	w.CPUSeconds = cpu * float64(w.Records) / float64(max(result.Records-watch.from.records, 1))
	result.Throughput, result.WarmupSeconds = w.Throughput(), w.WarmupSeconds
	return &results.Run{Result: result, Window: w, Graph: results.GraphOf(watch.run, result.Seconds)}, nil
}

// stopwatch is an engine, and the goroutine that follows its run.
type stopwatch struct {
	engine.Engine
	Schedule
	run *engine.Run

	warmup   []reading
	from, to reading // the window's ends; zero until they are reached
	warmCPU  time.Duration
	steady   bool
	until    int64 // the count of records at which the window ends; 0 until its time is up
	sampled  reading
	timeline []results.Sample
}

// reading is how many records were done, so many seconds after the sources began.
type reading struct {
	seconds float64
	records int64
}

func (r reading) rateSince(earlier reading) float64 {
	return float64(r.records-earlier.records) / (r.seconds - earlier.seconds)
}

func (s *stopwatch) Execute(ctx context.Context, run *engine.Run) error {
	s.run, s.warmup = run, []reading{{}}
	following, stop := context.WithCancel(ctx)
	followed := make(chan struct{})
	go func() {
		defer close(followed)
		s.follow(following)
	}()
	err := s.Engine.Execute(ctx, run)
	stop()
	<-followed
	return err
}

func (s *stopwatch) follow(ctx context.Context) {
	ticks := time.NewTicker(lookEvery)
	defer ticks.Stop()
	for s.to.seconds == 0 {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if view := s.run.Progress.View(0); view.Started > 0 && view.Reached != topology.End {
			_, done := s.run.Progress.Records()
			s.take(reading{seconds: time.Duration(s.run.Now() - view.Started).Seconds(), records: done})
		}
	}
	s.run.Progress.Stop()
}

func (s *stopwatch) take(now reading) {
	if now.seconds-s.sampled.seconds >= s.Window/samplesInWindow {
		s.timeline = append(s.timeline, results.Sample{Seconds: now.seconds, Throughput: now.rateSince(s.sampled), Backlog: s.backlog(now)})
		s.sampled = now
	}
	switch {
	case s.from.seconds == 0:
		s.warmUp(now)
	case now.seconds-s.from.seconds >= s.Window:
		if s.until == 0 {
			s.until = s.from.records + s.wholeLaps(now.records-s.from.records)
		}
		if now.records >= s.until {
			s.to = now
		}
	}
}

func (s *stopwatch) warmUp(now reading) {
	if s.warmup = append(s.warmup, now); now.seconds < s.MinWarmup {
		return
	}
	rate, level := s.level()
	// Under a rate, a level throughput may still be catching up, which would flatter it and spoil latency.
	if offered := s.run.Load.Rate; offered > 0 {
		level = float64(s.backlog(now)) <= caughtUp*offered+1 || level && rate < offered
	}
	if level || now.seconds >= s.MaxWarmup {
		s.run.Metrics.ResetLatency()
		s.from, s.warmCPU, s.steady = now, metrics.CPUTime(), level
	}
}

// level returns the fastest of the last three stretches, and whether they show a steady throughput.
func (s *stopwatch) level() (fastest float64, level bool) {
	var rates [3]float64 // the latest first
	end := s.warmup[len(s.warmup)-1]
	for i := range rates {
		after := sort.Search(len(s.warmup), func(j int) bool { return s.warmup[j].seconds > end.seconds-s.MinWarmup/3 })
		start := s.warmup[max(after-1, 0)]
		if start == end {
			return 0, false
		}
		rates[i], end = end.rateSince(start), start
	}
	drifts := func(high, middle, low float64) bool { return high > middle*(1+driftOver) && middle > low*(1+driftOver) }
	fastest = slices.Max(rates[:])
	return fastest, slices.Min(rates[:]) > (1-steadyWithin)*fastest && !drifts(rates[0], rates[1], rates[2]) && !drifts(rates[2], rates[1], rates[0])
}

func (s *stopwatch) backlog(now reading) int64 {
	return max(int64(s.run.Load.Offered(now.seconds))-now.records, 0)
}

func (s *stopwatch) wholeLaps(records int64) int64 {
	if s.Lap == 0 || s.run.Load.Paced() {
		return records
	}
	return max((records+s.Lap-1)/s.Lap, 1) * s.Lap
}

func (s *stopwatch) window() *results.Window {
	var latency metrics.Histogram
	for _, sink := range s.run.Plan.Topology.With(topology.SinkRole) {
		total := s.run.Metrics.Total(sink.ID)
		latency.Merge(&total.Latency)
	}
	return &results.Window{
		WarmupSeconds: s.from.seconds, Steady: s.steady, Seconds: s.to.seconds - s.from.seconds, Records: s.to.records - s.from.records,
		Latency: latency.Summary(), Percentiles: results.Percentiles(&latency), Timeline: s.timeline,
	}
}
