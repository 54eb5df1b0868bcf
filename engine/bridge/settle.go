package bridge

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// settler follows how much of a source's work the engine has made safe from a fault, by checkpoints or by acks.
type settler struct {
	patches bool
	answers int
	steps   []step // not yet settled
	latest  topology.Place
}

// step is how far a source had come at a checkpoint, or at the end of an answer.
type step struct {
	number int
	below  topology.Place
	settled
}

// snapshot answers askSnapshot. The task holds nothing back between exchanges, so no record comes with it.
func (w *worker) snapshot(checkpoint int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	snapshot, err := w.task.Snapshot()
	if err != nil {
		return err
	}
	if w.in == nil {
		_, below := w.task.Emitted()
		w.settler.steps = append(w.settler.steps, step{number: checkpoint, below: below})
	}
	for part := range slices.Chunk(snapshot, fullFrame) {
		w.out.aside(snapshotPart, part)
	}
	return w.conclude(0)
}

// account ends an exchange on an engine that restarts tasks by themselves. A
// source notes how far it is, and any other task says which of its input may be acked.
func (w *worker) account() error {
	if w.task.Acks && !w.done {
		if err := w.task.Idle(); err != nil {
			return err
		}
	}
	s := &w.settler
	if s.answers++; w.in == nil {
		if records, below := w.task.Emitted(); below != s.latest && below != topology.End {
			s.latest = below
			s.steps = append(s.steps, step{number: s.answers, below: below, settled: settled{Records: records, Position: w.task.Position()}})
		}
	} else if w.task.Acks {
		below := w.task.Finished()
		w.out.aside(answerFinished, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(below.Time)), below.Order))
	}
	return nil
}

// settle takes a source's news from the engine.
func (w *worker) settle(f frame) {
	s := &w.settler
	if w.task.Run.Plan.Guarantee == engine.NoGuarantee {
		f.number = s.answers // nothing is replayed
	}
	n := 0
	for n < len(s.steps) && s.steps[n].number <= f.number {
		n++
	}
	if n > 0 {
		last := s.steps[n-1]
		s.steps = slices.Delete(s.steps, 0, n)
		w.task.Settle(last.below)
		w.link.note(func(r *report) {
			if r.Settled = &last.settled; !s.patches && w.task.Index == 0 {
				r.Checkpoints++
			}
		})
	}
	if len(f.body) > 0 {
		w.recordAcks(f.body)
	}
}

// recordAcks gives the complete latencies to the first spout that has this task.
func (w *worker) recordAcks(micros []byte) {
	nodes := w.task.Stage.Nodes
	spout := nodes[slices.IndexFunc(nodes, func(n *topology.Node) bool { return n.Role == topology.SpoutRole && w.task.Index < n.Tasks })]
	w.task.Run.Metrics.Components[spout.ID][w.task.Index].Update(func(c *metrics.Counts) {
		for ; len(micros) >= 4; micros = micros[4:] {
			c.Complete.Record(int64(binary.LittleEndian.Uint32(micros))*int64(time.Microsecond), 1)
		}
	})
}
