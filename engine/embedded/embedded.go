// Package embedded is the engine that needs nothing installed. Each task is a
// goroutine with one bounded queue of parcels. The stages form no cycle, so a
// full queue pushes back as far as the sources and cannot deadlock.
package embedded

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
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

// Execute implements engine.Engine.
func (e Engine) Execute(ctx context.Context, run *engine.Run) (err error) {
	group, ctx := errgroup.WithContext(ctx)
	queues := newQueues(ctx, run.Plan)
	var transport task.Transport = queues
	if e.Intercept != nil {
		transport = e.Intercept(transport)
	}
	var workers []*worker
	defer func() {
		for _, w := range workers {
			if closing := w.Close(); err == nil {
				err = closing
			}
		}
	}()
	for _, stage := range run.Plan.Stages {
		for index := range stage.Tasks {
			w := &worker{queues: queues, sleeper: task.NewSleeper()}
			if w.sleep = e.Sleep; w.sleep == nil {
				w.sleep = w.sleeper.Sleep
			}
			setup := task.Setup{Run: run, Board: run.Progress, Stage: stage, Index: index, Transport: transport, Wake: w.sleeper.Wake, Lead: lead}
			if w.Task, err = task.Open(ctx, setup); err != nil {
				return err
			}
			workers = append(workers, w)
		}
	}
	run.Progress.Start()
	for _, w := range workers {
		group.Go(func() error { return w.work(ctx) })
	}
	return group.Wait()
}

// worker drives one task.
type worker struct {
	*task.Task
	queues  *queues
	sleeper *task.Sleeper
	sleep   func(time.Duration)
}

func (w *worker) work(ctx context.Context) (err error) {
	step := w.receive
	if w.Stage.ID == 0 {
		step = w.pump
	}
	for err == nil && !w.Done() {
		err = errors.Join(step(ctx), ctx.Err())
	}
	return err
}

func (w *worker) receive(ctx context.Context) error {
	inbox := w.queues.inboxes[w.Stage.ID][w.Index]
	if len(inbox) == 0 {
		if err := w.Idle(); err != nil {
			return err
		}
	}
	select {
	case p := <-inbox:
		defer w.queues.recycle(p)
		return w.Receive(p)
	case <-ctx.Done():
		return nil
	}
}

func (w *worker) pump(context.Context) error {
	wait, err := w.Pump()
	if err != nil || wait <= 0 {
		return err
	}
	until := time.Now().Add(wait)
	err = w.Idle()
	w.sleep(time.Until(until))
	return err
}
