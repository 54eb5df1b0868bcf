package embedded

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/topology"
)

// worker drives one task.
//
// It aligns barriers: once one has come, it sets aside all that follows on that
// lane, until every other lane has brought its own or has ended. Its snapshot
// then holds just the work from before the sources' snapshots.
type worker struct {
	*task.Task
	queues  *queues
	sleeper *task.Sleeper
	sleep   func(time.Duration)

	coordinator *coordinator
	asked       atomic.Bool                    // a source is to take a snapshot
	settled     atomic.Pointer[topology.Place] // news for a source
	steps       atomic.Int64
	barred      []lane
	aside, next []task.Parcel // from barred lanes; and those to take before the inbox
	halted      bool
}

type lane struct {
	edge   *topology.Edge
	sender int
}

func (w *worker) work(ctx context.Context) (err error) {
	step := w.receive
	if w.Stage.ID == 0 {
		step = w.pump
	}
	for err == nil && !w.Done() && !w.halted {
		err = errors.Join(step(ctx), ctx.Err())
		w.steps.Add(1)
	}
	if err != nil {
		return err
	}
	return w.report(true)
}

// longestStep is more than a step takes, unless it is held up.
const longestStep = 50 * time.Millisecond

// suffer starts a pause or a stall, and lets a source end the step that it is
// in. That step's records would otherwise pass for the first ones after the fault.
func (w *worker) suffer(f engine.Fault) {
	w.Suffer(f)
	for step, since := w.steps.Load(), time.Now(); w.Stage.ID == 0 && w.steps.Load() == step && time.Since(since) < longestStep; {
		time.Sleep(time.Millisecond)
	}
}

func (w *worker) receive(ctx context.Context) error {
	if len(w.next) > 0 {
		p := w.next[0]
		w.next = w.next[1:]
		return w.take(p)
	}
	inbox := w.queues.inboxes[w.Stage.ID][w.Index]
	if len(inbox) == 0 {
		if err := w.Idle(); err != nil {
			return err
		}
	}
	select {
	case p := <-inbox:
		return w.take(p)
	case <-ctx.Done():
		return nil
	}
}

func (w *worker) take(p task.Parcel) error {
	switch from := (lane{p.Edge, p.From}); {
	case slices.Contains(w.barred, from):
		w.aside = append(w.aside, p)
		return nil
	case p.Barrier:
		w.barred = append(w.barred, from)
	default:
		defer w.queues.recycle(p)
		if err := w.Receive(p); err != nil {
			return err
		}
	}
	if len(w.barred) == 0 || !w.aligned() {
		return nil
	}
	w.barred, w.aside, w.next = w.barred[:0], nil, append(w.aside, w.next...)
	return w.checkpoint()
}

func (w *worker) aligned() bool {
	for _, e := range w.Run.Plan.Crossing(w.Stage) {
		for sender := range w.Run.Plan.Senders(e) {
			if !w.Ended(e, sender) && !slices.Contains(w.barred, lane{e, sender}) {
				return false
			}
		}
	}
	return true
}

func (w *worker) pump(context.Context) error {
	if below := w.settled.Swap(nil); below != nil {
		w.Settle(*below)
	}
	if w.asked.Swap(false) {
		return w.checkpoint()
	}
	wait, err := w.Pump()
	if err != nil || wait <= 0 {
		return err
	}
	until := time.Now().Add(wait)
	err = w.Idle()
	w.sleep(time.Until(until))
	return err
}

func (w *worker) checkpoint() error {
	w.halted = w.coordinator.halting.Load() // before the report, which may start the next round
	if err := w.report(false); err != nil {
		return err
	}
	w.SendBarriers()
	return nil
}

// report gives the coordinator a snapshot, or says that the task has stopped.
func (w *worker) report(stopped bool) (err error) {
	r := report{worker: w, stopped: stopped}
	if w.Run.Recovery.Folder != nil && (!stopped || !w.halted) {
		if r.snapshot, err = w.Snapshot(); err != nil {
			return err
		}
	}
	if w.Stage.ID == 0 {
		_, r.below = w.Emitted()
	}
	w.coordinator.reports <- r
	return nil
}
