package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/reference"
	"github.com/millrace-bench/millrace/topology"
)

// ErrWrong says that a run's answer differs from the reference interpreter's.
var ErrWrong = errors.New("the answer is wrong")

// Answer is what the reference interpreter makes of some records.
type Answer struct {
	Records map[int]map[int]int64 // how many, by spout and source
	Tasks   []int                 // by node; an application may be wired by them, and its edges' counts with it
	reference.Outcome
}

// verify runs the records that the sources gave through the reference interpreter.
func (t *Trial) verify(ctx context.Context, run *engine.Run, s Session, r *Result) error {
	graph := t.Plan.Topology
	records := t.recordsRead(run)
	var tasks []int
	for _, n := range graph.Nodes {
		tasks = append(tasks, n.Tasks)
	}
	if t.Answer == nil || !slices.Equal(t.Answer.Tasks, tasks) || !maps.EqualFunc(t.Answer.Records, records, maps.Equal) {
		want, err := t.interpret(ctx, s, reference.Order{Records: records}, r.Records)
		if err != nil {
			return fmt.Errorf("the run could not be verified: %w", err)
		}
		t.Answer = &Answer{Records: records, Tasks: tasks, Outcome: want}
	}
	r.Mismatches = mismatches(run, t.Answer.Outcome)
	if r.Verified = new(len(r.Mismatches) == 0); !*r.Verified {
		r.withdrawFigures()
		return ErrWrong
	}
	return nil
}

func (t *Trial) recordsRead(run *engine.Run) map[int]map[int]int64 {
	records := map[int]map[int]int64{}
	for _, spout := range t.Plan.Topology.With(topology.SpoutRole) {
		records[spout.ID] = run.Metrics.Total(spout.ID).Read
	}
	return records
}

// interpret runs the reference over about so many records, and shows its progress.
func (t *Trial) interpret(ctx context.Context, s Session, order reference.Order, records int64) (reference.Outcome, error) {
	debug.FreeOSMemory() // the run's state, which the reference is about to build again
	began, watched := time.Now(), time.Now()
	order.Progress = func(done int64) {
		if time.Since(watched) >= watchEvery {
			watched = time.Now()
			s.Watch(Status{Phase: Verifying, Elapsed: time.Since(began), Records: done, Of: max(records, done)})
		}
	}
	return reference.Run(ctx, t.Plan.Topology, order)
}

func mismatches(run *engine.Run, want reference.Outcome) (found []string) {
	add := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	tallies := map[string]int64{}
	for _, n := range run.Plan.Topology.Nodes {
		got := run.Metrics.Total(n.ID)
		for _, e := range n.Inputs {
			wanted := want.Edges[e.ID]
			if e.Grouping == topology.BroadcastGrouping {
				wanted *= int64(n.Tasks)
			}
			if got.Received[e.Index] != wanted {
				add("%s carried %d tuples, want %d", e, got.Received[e.Index], wanted)
			}
		}
		if got.Digest != want.Digests[n.ID] {
			add("%s has the digest %016x, want %016x", n.Name, got.Digest, want.Digests[n.ID])
		}
		if n.Role == topology.BoltRole {
			for _, tally := range got.Tallies {
				tallies[tally.Name] += tally.Count
			}
		}
	}
	names := maps.Clone(tallies)
	maps.Copy(names, want.Tallies)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if tallies[name] != want.Tallies[name] {
			add("there are %d %s, want %d", tallies[name], name, want.Tallies[name])
		}
	}
	return found
}
