// Package embedded is the engine that needs nothing installed. Each task is a
// goroutine with one bounded queue of parcels. The stages form no cycle, so a
// full queue pushes back as far as the sources and cannot deadlock.
//
// Under a guarantee it takes aligned checkpoints. A kill ends all tasks at once,
// as the death of their one process would, and they start again from the last.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/metrics"
)

func init() {
	engine.Register(config.Part{Name: "go", Aliases: []string{"embedded"}, Summary: "tasks on goroutines, in this process"},
		func(config.Scope) engine.Engine { return Engine{} })
}

// Engine is the embedded engine.
type Engine struct {
	// Intercept, if set, wraps the transport between tasks, to watch or disturb it.
	Intercept func(task.Transport) task.Transport
	// Sleep, if set, does a source's waiting, which otherwise ends in the kernel, where no simulated clock reaches.
	Sleep func(time.Duration)
}

// lead is how many records a source task may run ahead of the lowest.
const lead = 32 << 10

// Fusion implements engine.Engine.
func (Engine) Fusion() engine.Fusion { return engine.FuseKeyed }

// Refuses implements engine.Recoverer.
func (Engine) Refuses(engine.Guarantee) error { return nil }

// killed is the cause that ends the tasks at a kill.
type killed struct{ engine.Strike }

func (killed) Error() string {
	return "its tasks were killed, and there is no checkpoint to go on from"
}

// Execute implements engine.Engine.
func (e Engine) Execute(ctx context.Context, run *engine.Run) error {
	for recovery := &run.Recovery; ; recovery.Restarts.Add(1) {
		err := e.attempt(ctx, run)
		kill, ok := errors.AsType[killed](err)
		if !ok {
			return err
		}
		if kill.Struck(); recovery.Folder == nil {
			return err
		}
		if err := recovery.Folder.Load(); err != nil {
			return err
		}
		for _, record := range slices.Concat(run.Metrics.Components...) {
			record.Update((*metrics.Counts).Rewind)
		}
	}
}

// attempt runs the tasks from the latest checkpoint, if there is one, until they end or one fails.
func (e Engine) attempt(ctx context.Context, run *engine.Run) (err error) {
	group, ctx := errgroup.WithContext(ctx)
	workers, err := e.open(ctx, run)
	defer func() {
		for _, w := range workers {
			if closing := w.Close(); err == nil {
				err = closing
			}
		}
	}()
	if err != nil {
		return err
	}
	if run.Progress.View(0).Started == 0 {
		resumed, _ := run.Progress.Records()
		run.Recovery.Resumed.Store(resumed)
		run.Progress.Start()
	}
	c := newCoordinator(run, workers)
	for _, w := range workers {
		group.Go(func() error { return w.work(ctx) })
	}
	group.Go(func() error { return c.coordinate(ctx) })
	if run.Recovery.Strikes != nil {
		group.Go(func() error { return strike(run.Recovery.Strikes, workers, c.ended) })
	}
	return group.Wait()
}

func (e Engine) open(ctx context.Context, run *engine.Run) (workers []*worker, err error) {
	queues := newQueues(ctx, run.Plan)
	var transport task.Transport = queues
	if e.Intercept != nil {
		transport = e.Intercept(transport)
	}
	var snapshots [][]byte
	if folder := run.Recovery.Folder; folder != nil {
		snapshots, folder.Latest = folder.Latest, nil
		for _, damage := range folder.Damaged {
			fmt.Fprintf(run.Log, "warning: %v; going on from the checkpoint before it\n", damage)
		}
	}
	for _, stage := range run.Plan.Stages {
		for index := range stage.Tasks {
			w := &worker{queues: queues, sleeper: task.NewSleeper()}
			if w.sleep = e.Sleep; w.sleep == nil {
				w.sleep = w.sleeper.Sleep
			}
			setup := task.Setup{Run: run, Board: run.Progress, Stage: stage, Index: index, Transport: transport, Wake: w.sleeper.Wake, Lead: lead}
			if snapshots != nil {
				setup.From = snapshots[len(workers)]
			}
			if w.Task, err = task.Open(ctx, setup); err != nil {
				return workers, err
			}
			w.From, workers = nil, append(workers, w)
		}
	}
	return workers, nil
}

// strike hands faults to their tasks, and returns at a kill.
func strike(strikes <-chan engine.Strike, workers []*worker, ended <-chan struct{}) error {
	for {
		select {
		case <-ended:
			return nil
		case s := <-strikes:
			if s.Kind == engine.Kill {
				return killed{s}
			}
			workers[slices.IndexFunc(workers, func(w *worker) bool { return w.Stage.ID == s.Stage && w.Index == s.Task })].suffer(s.Fault)
			s.Struck()
		}
	}
}
