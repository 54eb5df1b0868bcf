package embedded

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// coordinator starts each checkpoint, gathers its snapshots and writes them,
// while the tasks go on. A task that has ended stands in every later checkpoint as it ended.
type coordinator struct {
	run     *engine.Run
	workers []*worker
	reports chan report
	halting atomic.Bool   // the tasks stop after this checkpoint
	ended   chan struct{} // closed when it has

	round, last map[*worker]report // round is nil between checkpoints
}

type report struct {
	worker   *worker
	snapshot []byte
	below    topology.Place // how far a source had come
	stopped  bool
}

func newCoordinator(run *engine.Run, workers []*worker) *coordinator {
	c := &coordinator{run: run, workers: workers, reports: make(chan report, 2*len(workers)), ended: make(chan struct{}), last: map[*worker]report{}}
	for _, w := range workers {
		w.coordinator = c
	}
	return c
}

func (c *coordinator) coordinate(ctx context.Context) error {
	defer close(c.ended)
	recovery, every := &c.run.Recovery, c.run.Plan.CheckpointEvery
	var due <-chan time.Time
	if recovery.Folder != nil {
		due = time.After(every)
	}
	for len(c.last) < len(c.workers) {
		select {
		case <-ctx.Done():
			return nil
		case r := <-c.reports:
			c.note(r)
		case <-recovery.Suspend:
			return c.suspend(ctx)
		case began := <-due:
			if !c.gather(ctx) {
				return nil
			}
			owed := c.onlyOwes()
			err := c.write()
			if err != nil && owed {
				return fmt.Errorf("the last checkpoint failed, so the messages since the one before it are not acknowledged, and will come again: %w", err)
			}
			c.warn(err)
			took := time.Since(began)
			due = time.After(max(every-took, took)) // the tasks get at least half of the time
		}
	}
	if recovery.Folder != nil {
		c.round = c.last
		c.warn(c.write())
	}
	return nil
}

func (c *coordinator) note(r report) {
	if r.stopped {
		c.last[r.worker] = r
	}
	if _, has := c.round[r.worker]; c.round != nil && !has {
		c.round[r.worker] = r
	}
}

// gather fills a round with every task's snapshot, unless the run fails first.
func (c *coordinator) gather(ctx context.Context) bool {
	c.round = map[*worker]report{}
	for _, w := range c.workers {
		if r, stopped := c.last[w]; stopped {
			c.round[w] = r
		} else if w.Stage.ID == 0 {
			w.asked.Store(true)
			w.Wake()
		}
	}
	return c.await(ctx, c.round)
}

// await notes reports until every task has one in round or last, whichever is given, unless the run fails first.
func (c *coordinator) await(ctx context.Context, from map[*worker]report) bool {
	for len(from) < len(c.workers) {
		select {
		case r := <-c.reports:
			c.note(r)
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// onlyOwes reports whether the input had ended by this round, and a live source waits for it to be written.
func (c *coordinator) onlyOwes() bool {
	sources := c.workers[:c.run.Plan.Stages[0].Tasks]
	return len(c.last) < len(c.workers) &&
		slices.ContainsFunc(c.run.Plan.Topology.Nodes, func(n *topology.Node) bool { return n.Spout.Live }) &&
		!slices.ContainsFunc(sources, func(w *worker) bool { return c.round[w].below != topology.End })
}

// write stores the round, and lets the sources acknowledge what it covers.
func (c *coordinator) write() error {
	round, snapshots := c.round, make([][]byte, len(c.workers))
	for i, w := range c.workers {
		snapshots[i] = round[w].snapshot
	}
	c.round = nil
	if err := c.run.Recovery.Folder.Write(snapshots); err != nil {
		return err
	}
	c.run.Recovery.Checkpoints.Add(1)
	for _, w := range c.workers[:c.run.Plan.Stages[0].Tasks] {
		w.settled.Store(new(round[w].below))
	}
	return nil
}

func (c *coordinator) warn(failure error) {
	if failure != nil && c.run.Recovery.FailedCheckpoints.Add(1) == 1 {
		fmt.Fprintf(c.run.Log, "warning: a checkpoint failed; those before it stand, and the run goes on: %v\n", failure)
	}
}

func (c *coordinator) suspend(ctx context.Context) error {
	if c.halting.Store(true); !c.gather(ctx) {
		return nil
	}
	if err := c.write(); err != nil {
		return fmt.Errorf("the last checkpoint failed, so the run will go on from an earlier one: %w", err)
	}
	if !c.await(ctx, c.last) {
		return nil
	}
	for _, w := range c.workers {
		if below := w.settled.Load(); below != nil {
			w.Settle(*below)
		}
		if !w.Done() {
			c.run.Recovery.Suspended.Store(true)
		}
	}
	return nil
}
