// Package task runs one task of one stage. Order, timers and routing are
// written here once, for every engine.
//
// Inside a [Task], a component hands each batch straight to the next. It works
// a batch at a time rather than a tuple at a time: the loops stay tight, and
// one reading of the clock gives each component's own time. Between tasks,
// tuples and [Marker]s travel in [Parcel]s, which a [Transport] must deliver in
// order from each sender to each receiver.
//
// One goroutine drives a Task. A task of the first stage is driven by
// [Task.Pump], any other by [Task.Receive]; the driver calls [Task.Idle] before
// it waits, and [Task.Close] at the end.
//
// After a fault, an engine that gives less than exactly-once may repeat what it
// has delivered. A marker that goes back is then ignored, and a tuple below the
// markers is processed at once.
package task

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// Parcel is tuples of one edge on their way from one task to another, and then
// perhaps a marker.
type Parcel struct {
	Edge     *topology.Edge
	From, To int
	Tuples   topology.Batch // may be empty
	Marker   Marker
	Marked   bool
	Barrier  bool // it holds nothing, and says that the sender has taken its snapshot; see [Task.SendBarriers]
}

// Transport carries parcels to the tasks of other stages.
type Transport interface {
	// Batch returns an empty batch for the edge, with room for the plan's BatchSize.
	Batch(e *topology.Edge) topology.Batch
	// Send takes a parcel, and its batch for good. It may block to push back.
	Send(p Parcel)
}

// Setup is what a task is made from.
type Setup struct {
	Run       *engine.Run
	Board     engine.Board
	Stage     *engine.Stage
	Index     int
	Transport Transport
	// Wake is called, from any goroutine, when a Pump that had to wait can go on.
	Wake func()
	// Lead is about how many records a source task may run ahead of the lowest
	// one. It bounds what ordered bolts hold, and must cover the Board's lag.
	Lead int64
	// From, if set, is the [Task.Snapshot] or [Task.Position] to go on from.
	From []byte
	// Restarted says that the task takes the place of one that died, whose results stand.
	Restarted bool
	// Acks says that the engine replays what is lost, so the input must not end until all is settled.
	Acks bool
}

// Task is one task of a stage.
type Task struct {
	Setup
	ctx     context.Context
	nodes   []*node // of the stage, each after those that feed it
	byID    []*node // by node of the topology; nil for those of other stages
	outlets []*outlet
	pump    *pump // in the first stage
	err     error // the first failure; no work is done after it

	current *node // whose time is running
	since   int64
	swept   int64
	paused  atomic.Int64 // until when
}

// sweepEvery is the longest that a busy task holds back tuples, markers and counts.
const sweepEvery = int64(time.Millisecond)

// Open makes a task and opens its sources, and then its sinks.
func Open(ctx context.Context, setup Setup) (*Task, error) {
	t := &Task{Setup: setup, ctx: ctx, byID: make([]*node, len(setup.Run.Plan.Topology.Nodes))}
	for _, component := range t.Stage.Nodes {
		t.byID[component.ID] = t.newNode(component)
		t.nodes = append(t.nodes, t.byID[component.ID])
	}
	for _, n := range t.nodes {
		t.connect(n)
	}
	if err := t.open(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Task) open() (err error) {
	defer t.guard(&err)
	saved, err := t.restore()
	if err != nil {
		return err
	}
	if t.Stage.ID == 0 {
		t.openSources(saved)
	}
	for _, n := range t.nodes {
		if n.Role == topology.SinkRole && t.err == nil {
			t.openSink(n)
		}
	}
	t.enter(nil)
	return t.err
}

// Receive handles a parcel. It keeps no hold on the parcel's batch.
func (t *Task) Receive(p Parcel) (err error) {
	defer t.guard(&err)
	t.sitOut(&t.paused)
	n := t.byID[p.Edge.To.ID]
	lane := n.lanes[p.Edge.Index][p.From]
	if p.Tuples.Len() > 0 {
		t.deliver(n, lane, p.Tuples)
	}
	if p.Marked {
		t.mark(n, lane, p.Marker)
	}
	t.sweepIfDue()
	return t.err
}

// Idle sends on all that the task holds back, and flushes its sinks.
func (t *Task) Idle() (err error) {
	defer t.guard(&err)
	t.sweep(true)
	return t.err
}

// Sweep sends on all that the task holds back. Unlike Idle, it flushes sinks only when that is due.
func (t *Task) Sweep() (err error) {
	defer t.guard(&err)
	t.sweep(false)
	return t.err
}

// Done reports whether the task has ended and has sent all that it had to.
func (t *Task) Done() bool {
	for _, n := range t.nodes {
		if n.low.Place != topology.End {
			return false
		}
	}
	return t.pump == nil || t.pump.closed
}

// Close lets go of the sources and sinks that are still open.
func (t *Task) Close() error {
	var err error
	if t.pump != nil {
		err = t.pump.close()
	}
	for _, n := range t.nodes {
		if n.sink != nil {
			err = errors.Join(err, n.sink.close())
		}
	}
	return err
}

func (t *Task) sweepIfDue() {
	if t.since-t.swept >= sweepEvery || t.Done() {
		t.sweep(false)
	}
}

func (t *Task) sweep(idle bool) {
	for _, n := range t.nodes {
		switch {
		case n.operator != nil:
			t.flush(n)
		case n.sink != nil:
			t.flushSink(n, idle)
		}
	}
	for _, o := range t.outlets {
		o.sendAll()
	}
	for _, n := range t.nodes {
		n.publish()
	}
	t.swept = t.since
}

// enter starts charging time to n, or to no one if that is nil, and returns
// whose time was running.
func (t *Task) enter(n *node) (left *node) {
	now := t.Run.Now()
	if left = t.current; left != nil {
		left.busy += now - t.since
	}
	t.current, t.since = n, now
	return left
}

func (t *Task) fail(n *node, err error) {
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("%s: %w", n.Name, err)
	}
}

// PanicError is a panic in a component, which ends the run.
type PanicError struct {
	Value any
	Stack []byte
}

func (p *PanicError) Error() string { return fmt.Sprint("panic: ", p.Value) }

// guard turns a panic into the failure of the component that was running.
func (t *Task) guard(err *error) {
	if value := recover(); value != nil {
		if t.current == nil {
			t.current = t.nodes[0]
		}
		t.fail(t.current, &PanicError{Value: value, Stack: debug.Stack()})
		*err = t.err
	}
}
