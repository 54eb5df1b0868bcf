// Package sustain finds the highest input rate that an engine holds: one at
// which no backlog grows, and p99 stays under a bound (Karimov and others'
// sustainable throughput).
//
// An unpaced run gives the first guess. The search brackets the rate, halves
// the bracket, and confirms its lower end by a longer run. It starts no run
// itself, so each can have a process of its own.
//
// An application that declares a [topology.Rating] is measured by the size of
// its input instead, in real time and against its own deadlines: see [Rater].
package sustain

import (
	"fmt"
	"math"
	"slices"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/topology"
)

// Try times a run at a rate, or unpaced if that is 0, with a window so many times the usual.
type Try func(rate, windows float64) (*results.Run, error)

const (
	precision      = 1.03 // the widest bracket, as a ratio
	firstStride    = 1.1  // each further stride from the first guess is the square of the last
	widest         = 1000 // how far from the first guess, as a ratio, a search goes
	confirmWindows = 3
	// A backlog grows if it gains more than this share of the records offered meanwhile.
	growthAllowed = 0.02
	// A source is the limit if it is busy for more than this share of the time.
	generatorShare = 0.5
)

// Search returns the run that confirmed the rate, with its Search set. If there
// is an error, the run holds only the steps so far. Each step is told to seen.
func Search(try Try, sloMs float64, seen func(results.Step)) (*results.Run, error) {
	s := &search{try: try, seen: seen, Search: &results.Search{SLOMs: sloMs}}
	run, err := s.find()
	if err != nil {
		run = &results.Run{}
	}
	run.Search = s.Search
	return run, err
}

type search struct {
	*results.Search
	try          Try
	seen         func(results.Step)
	held, missed float64 // the highest rate that was held, and the lowest that was not; 0 for none
}

func (s *search) find() (*results.Run, error) {
	unpaced, err := s.try(0, 1)
	if err != nil {
		return nil, err
	}
	guess := unpaced.Window.Throughput()
	for rate, stride := guess, firstStride; s.held == 0 || s.missed == 0 || s.missed > s.held*precision; stride *= stride {
		if rate < guess/widest || rate > guess*widest {
			return nil, s.gaveUp()
		}
		if _, err := s.step(rate, false); err != nil {
			return nil, err
		}
		switch {
		case s.held == 0:
			rate /= min(stride, 4)
		case s.missed == 0:
			rate *= min(stride, 4)
		default:
			rate = math.Sqrt(s.held * s.missed)
		}
	}
	for rate, stride := s.held, precision; rate >= guess/widest; rate, stride = rate/stride, min(stride*stride, 4) {
		run, err := s.step(rate, true)
		if err != nil {
			return nil, err
		}
		if s.missed > rate {
			if s.Rate = rate; run.Result.Cluster != nil && unpaced.Result.Cluster.GoLimited {
				run.Result.Cluster.GoLimited = s.Limit != results.LatencyLimit
			}
			return run, nil
		}
	}
	return nil, s.gaveUp()
}

func (s *search) gaveUp() error {
	if s.missed == 0 {
		return fmt.Errorf("every rate up to %.0f was held, far above the unpaced throughput; want a longer --window", s.held)
	}
	return fmt.Errorf("no rate down to %.0f records a second was held with a p99 under %g ms; the limit was %s", s.missed, s.SLOMs, s.Limit)
}

func (s *search) step(rate float64, confirming bool) (*results.Run, error) {
	windows := 1.0
	if confirming {
		windows = confirmWindows
	}
	run, err := s.try(rate, windows)
	if err != nil {
		return nil, fmt.Errorf("at %.0f records a second: %w", rate, err)
	}
	step := results.Step{Rate: rate, Throughput: run.Window.Throughput(), Latency: run.Window.Latency, Limit: judge(run, rate, s.SLOMs), Confirming: confirming}
	if s.Steps = append(s.Steps, step); step.Limit == "" {
		s.held = rate
	} else {
		s.missed, s.Limit = rate, step.Limit
	}
	s.seen(step)
	return run, nil
}

// judge returns why a run did not hold its rate, or "" if it did.
func judge(run *results.Run, rate, sloMs float64) results.Limit {
	w := run.Window
	samples := slices.DeleteFunc(slices.Clone(w.Timeline), func(s results.Sample) bool { return s.Seconds < w.WarmupSeconds })
	if len(samples) == 0 || w.Records == 0 {
		return results.BacklogLimit
	}
	third := (len(samples) + 2) / 3
	early, late := medianBacklog(samples[:third]), medianBacklog(samples[len(samples)-third:])
	var limit results.Limit
	switch {
	case late-early > growthAllowed*rate*w.Seconds*2/3+1:
		limit = results.BacklogLimit
	// The backlog's own age counts too, since an application may give no result to time.
	case w.Latency != nil && w.Latency.P99 > sloMs, (late-1)/rate*1000 > sloMs+reportingLagMs:
		limit = results.LatencyLimit
	default:
		return ""
	}
	if busiest := run.Graph.Nodes[run.Graph.Bottleneck()]; busiest.Role == topology.SpoutRole && busiest.Busy > generatorShare {
		return results.GeneratorLimit
	}
	return limit
}

// reportingLagMs allows for the time that news of progress takes to come from another process.
const reportingLagMs = 50

func medianBacklog(samples []results.Sample) float64 {
	backlogs := make([]float64, len(samples))
	for i, s := range samples {
		backlogs[i] = float64(s.Backlog)
	}
	return results.NewFigure(backlogs...).Median
}
