// Package engine says what it means to run a topology, whichever engine does.
//
// A [Plan] cuts the graph into stages of fused components, and each stage runs
// as one or more tasks (package engine/task). A [Run] is a plan with its load,
// and with the two places where tasks report: metrics for what they did, and a
// [Board] for how far they are. An [Engine] starts the tasks and carries tuples
// between them. It knows no application.
package engine

import (
	"context"
	"io"
	"math"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// Engine runs plans.
type Engine interface {
	// Fusion is the plan that it uses unless topology.fuse names another.
	Fusion() Fusion
	// Execute opens every task, the sources' first so that a missing input
	// costs no output file; calls run.Progress.Start; and returns when all
	// tasks have ended or one has failed. The end of ctx gives the run up.
	Execute(ctx context.Context, run *Run) error
}

// Engines holds the engines, each as a [New].
var Engines config.Registry

// New makes an engine from its settings.
type New func(cfg config.Scope) Engine

// Register adds an engine. Call it from an init function.
func Register(part config.Part, build New) { Engines.Add(part, build) }

// Load says how much input the sources emit, and when.
type Load struct {
	Records  int64   // over all spouts; 0 for all there are
	Rate     float64 // records a second over all spouts; 0 for unpaced
	Shape    Shape   // of the rate
	Pace     float64 // stream time over real time; 0 for unpaced
	PaceFrom int64   // ms of stream time that run unpaced before Pace applies
}

// Share returns how many of the Records one of so many source tasks emits.
func (l Load) Share(task, tasks int) int64 {
	if l.Records == 0 {
		return math.MaxInt64
	}
	return (l.Records + int64(tasks-1-task)) / int64(tasks)
}

// Paced reports whether records are due at set times.
func (l Load) Paced() bool { return l.Rate > 0 || l.Pace > 0 }

// Run is one execution of a plan.
type Run struct {
	Plan     *Plan
	Load     Load
	Digests  bool // sinks keep a digest of their results
	Now      metrics.Clock
	Metrics  *metrics.Run
	Progress *Progress
	Stdin    io.Reader
	Stdout   io.Writer // safe for several goroutines
	Log      io.Writer // for news of the start-up, and warnings
	Recovery Recovery

	// Tell reaches the topology's Auditor, if it has one, in the process that started the run.
	Tell func([]topology.Span)

	// The rest is for engines that run tasks in other processes.
	Target   Target
	Accepted func()   // called once a cluster has taken the job
	Cluster  *Cluster // set by the engine, before Execute returns
}

// NewRun returns a run of the plan that has not started.
func NewRun(plan *Plan, load Load) *Run {
	run := &Run{Plan: plan, Load: load, Now: metrics.NewClock(), Metrics: &metrics.Run{}, Stdout: io.Discard, Log: io.Discard, Accepted: func() {}}
	run.Progress = newProgress(plan, load.Records, run.Now)
	if auditor := plan.Topology.Auditor; auditor != nil {
		run.Tell = auditor.Hear
	}
	for _, n := range plan.Topology.Nodes {
		tasks := make([]*metrics.Task, n.Tasks)
		for i := range tasks {
			tasks[i] = &metrics.Task{
				Component: n.Name, Number: n.FirstTask + i,
				IsSpout: n.Role == topology.SpoutRole, IsSink: n.Role == topology.SinkRole,
			}
		}
		run.Metrics.Components = append(run.Metrics.Components, tasks)
	}
	return run
}
