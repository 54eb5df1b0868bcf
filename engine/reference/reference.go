// Package reference is the plain interpreter that --verify trusts.
//
// It runs a topology on one goroutine, with one task for each component. It
// takes the records in source order and carries each tuple to the sinks before
// it touches the next, so it needs no batches, queues, markers or merges. It
// shares no code with the engines, only the application's own.
package reference

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/millrace-bench/millrace/topology"
)

// Outcome is what a run did, as far as every engine must agree.
type Outcome struct {
	Edges   []int64          // tuples, by edge; a broadcast counts once
	Digests []uint64         // by node; 0 but for sinks
	Tallies map[string]int64 // those of the bolts, by name
}

// Order says what to interpret.
type Order struct {
	// Records is how many each source gives, by spout's node and source. If it is
	// nil, the sources of task i give Shares[i] together, or all that they have.
	Records map[int]map[int]int64
	Shares  []int64
	// Progress is called now and then, with the records done.
	Progress func(done int64)
	// Result, if set, is given the hash of each result, salted with its sink's node.
	Result func(hash uint64)
}

// Run interprets t.
func Run(ctx context.Context, t *topology.Topology, order Order) (outcome Outcome, err error) {
	in := newInterpreter(ctx, t)
	in.Order = order
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
		for _, r := range in.readers {
			err = errors.Join(err, r.source.Close())
		}
	}()
	if err := in.open(ctx, t); err != nil {
		return Outcome{}, err
	}
	last := int64(math.MinInt64)
	for done := int64(0); ; done++ {
		if done%(1<<16) == 0 {
			if in.Progress(done); ctx.Err() != nil {
				return Outcome{}, ctx.Err()
			}
		}
		r, err := in.next()
		if err != nil {
			return Outcome{}, err
		}
		if r == nil {
			break
		}
		var record topology.Batch
		record.TakeFirst(&r.read)
		*r.left--
		last = record.Stamps[0].Time
		in.passTime(last)
		in.emit(r.spout.Outputs[0], record)
	}
	in.end(last)
	return in.outcome, nil
}

type interpreter struct {
	Order
	readers   []*reader
	operators []*topology.Operator // by node
	timed     []*topology.Operator // those that may have timers, furthest downstream first
	digester  topology.Digester
	outcome   Outcome
}

func newInterpreter(ctx context.Context, t *topology.Topology) *interpreter {
	in := &interpreter{
		operators: make([]*topology.Operator, len(t.Nodes)),
		outcome:   Outcome{Edges: make([]int64, len(t.Edges)), Digests: make([]uint64, len(t.Nodes)), Tallies: map[string]int64{}},
	}
	env := topology.Env{Context: ctx, BatchSize: 1, Count: func(tally *topology.Tally, n int64, _ string) { in.outcome.Tallies[tally.Name] += n }}
	for _, bolt := range t.With(topology.BoltRole) {
		in.operators[bolt.ID] = bolt.NewOperator(env, in.emit)
		if bolt.Ordered {
			in.timed = append([]*topology.Operator{in.operators[bolt.ID]}, in.timed...)
		}
	}
	return in
}

// emit carries one tuple all the way down.
func (in *interpreter) emit(port *topology.Port, tuple topology.Batch) {
	for _, e := range port.Edges {
		in.outcome.Edges[e.ID]++
		if op := in.operators[e.To.ID]; op != nil {
			op.Process(e.Index, tuple)
			continue
		}
		hash := in.digester.Sum(tuple)
		if in.outcome.Digests[e.To.ID] += hash; in.Result != nil {
			in.Result(hash + uint64(e.To.ID))
		}
	}
}

// passTime fires the timers up to now, the earliest first. Of those for one
// time, a bolt's fires before any that feed it, since a timer comes before the
// tuples that carry its time.
func (in *interpreter) passTime(now int64) {
	for {
		var first *topology.Operator
		for _, op := range in.timed {
			if op.Due() <= now && (first == nil || op.Due() < first.Due()) {
				first = op
			}
		}
		if first == nil {
			return
		}
		first.Fire(0)
	}
}

func (in *interpreter) end(last int64) {
	for _, op := range in.timed {
		op.EndAt(last)
	}
	in.passTime(topology.Never - 1)
	for _, op := range in.operators {
		if op != nil {
			op.Flush()
		}
	}
}

// reader gives a set number of a source's records, one at a time.
type reader struct {
	spout  *topology.Node
	source topology.Source
	woken  chan struct{}
	left   *int64
	ended  bool
	read   topology.Batch
}

func (in *interpreter) open(ctx context.Context, t *topology.Topology) error {
	shares := slices.Clone(in.Shares)
	env := topology.Env{
		Context: ctx, BatchSize: readAhead, Now: func() int64 { return 0 }, Count: func(*topology.Tally, int64, string) {},
	}
	for _, spout := range t.With(topology.SpoutRole) {
		for env.Task = 0; env.Task < spout.Tasks; env.Task++ {
			woken := make(chan struct{}, 1)
			env.Wake = topology.Waker(woken)
			sources, err := spout.Spout.Open(env)
			if err != nil {
				return fmt.Errorf("%s: %w", spout.Name, err)
			}
			for _, source := range sources {
				r := &reader{spout: spout, source: source, woken: woken, left: new(in.Records[spout.ID][source.Index()])}
				if in.readers = append(in.readers, r); in.Records == nil {
					r.left = &shares[env.Task]
				}
			}
		}
	}
	return nil
}

const readAhead = 256

// next returns the reader whose next record has the lowest place, or nil at the end.
func (in *interpreter) next() (first *reader, err error) {
	for _, r := range in.readers {
		if *r.left == 0 || r.ended {
			continue
		}
		switch err := r.fill(in.operators); {
		case errors.Is(err, io.EOF) && in.Records == nil:
			r.ended = true
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("%s: the input ended %d records sooner than in the run", r.spout.Name, *r.left)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", r.spout.Name, err)
		case first == nil || r.read.Stamps[0].Before(first.read.Stamps[0].Place):
			first = r
		}
	}
	return first, nil
}

func (r *reader) fill(operators []*topology.Operator) (err error) {
	for len(r.read.Stamps) == 0 {
		switch r.read, err = r.source.Read(readAhead); {
		case err != nil:
			return err
		case r.read.Len() == 0:
			<-r.woken
		default:
			for _, op := range operators {
				if op != nil {
					op.Foresee(r.read)
				}
			}
		}
	}
	return nil
}
