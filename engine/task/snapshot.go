package task

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// snapshot is a task between two steps. Checkpoints store it as a gob, so a
// field of it or of its parts may be added, but none renamed or given a new meaning.
type snapshot struct {
	Started int64       // the run's start, which tells a restart within the run from a later run
	Nodes   []savedNode // none in a Position
	Pump    savedPump
}

type savedNode struct {
	Low    Marker
	Lanes  []Marker
	Counts savedCounts

	Shape    string
	State    []byte
	Held     []savedRun // what its merge holds
	Arrivals uint64
	Bookmark []byte
}

type savedCounts struct {
	Received []int64
	Emitted  int64
	Read     map[int]int64
	Digest   uint64
	Tallies  []metrics.Tally
	Own      []metrics.Own
}

type savedRun struct {
	Input, Sender int
	Stamps        []topology.Stamp
	Tuples        []byte
}

// Snapshot flushes the task, and returns all that another needs to take its
// place, as Setup.From. The run must have a guarantee. The task may have ended.
func (t *Task) Snapshot() (encoded []byte, err error) {
	defer t.guard(&err)
	t.sweep(true)
	s := t.position()
	for _, n := range t.nodes {
		s.Nodes = append(s.Nodes, t.save(n))
	}
	if err := cmp.Or(t.err, t.ctx.Err()); err != nil { // a task that is given up drops work
		return nil, err
	}
	return s.encode(), nil
}

// Position is a Snapshot of a source task's place in its input, and of nothing else.
func (t *Task) Position() []byte {
	s := t.position()
	s.Pump.Marker = firstMarker // its bolts start afresh, and so must be told of the end again
	s.Pump.Marker.Last = t.pump.marker.Last
	s.Pump.Closed, s.Pump.Owing = false, false
	return s.encode()
}

func (t *Task) position() *snapshot {
	s := &snapshot{Started: t.Board.View(t.Index).Started}
	if t.pump != nil {
		s.Pump = t.pump.save()
	}
	return s
}

func (s *snapshot) encode() []byte {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(s) // it is plain data
	return encoded.Bytes()
}

// SendBarriers follows a Snapshot, on an engine that has no barriers of its own.
// It sends one down every lane that has not ended.
func (t *Task) SendBarriers() {
	for _, o := range t.outlets {
		if t.byID[o.edge.From.From.ID].low.Place == topology.End {
			continue
		}
		for to := range o.parcels {
			t.Transport.Send(Parcel{Edge: o.edge, From: t.Index, To: to, Barrier: true})
		}
	}
}

// Ended reports whether a lane into the task has brought its last marker.
func (t *Task) Ended(e *topology.Edge, sender int) bool {
	return t.byID[e.To.ID].lanes[e.Index][sender].marker.Place == topology.End
}

// Finished returns the place below which the task has done all its work, as
// of the last Idle: tuples are processed and sent on, and results flushed.
func (t *Task) Finished() topology.Place {
	low := topology.End
	for _, n := range t.nodes {
		low = low.Min(n.low.Place)
	}
	return low
}

func (t *Task) save(n *node) savedNode {
	s := savedNode{Low: n.low}
	for _, lane := range slices.Concat(n.lanes...) {
		s.Lanes = append(s.Lanes, lane.marker)
	}
	var c metrics.Counts
	n.record.Update(func(*metrics.Counts) { c.Add(n.total) })
	s.Counts = savedCounts{Received: c.Received, Emitted: c.Emitted, Read: c.Read, Digest: c.Digest, Tallies: c.Tallies, Own: c.Own}
	if n.sink != nil {
		t.bookmarkSink(n)
		s.Bookmark = n.sink.bookmark
	}
	if n.operator != nil {
		s.Shape, s.State = n.operator.StateShape(), n.operator.Snapshot(make([]byte, 0, n.stateSize+n.stateSize/8))
		n.stateSize = len(s.State)
	}
	if n.merge != nil {
		s.Arrivals = n.merge.arrivals
		for _, r := range n.merge.runs {
			s.Held = append(s.Held, saveRun(r))
		}
	}
	return s
}

func saveRun(r *run) savedRun {
	tuples := r.buffer.tuples.Slice(r.low, r.high)
	s := savedRun{Input: r.lane.input, Sender: slices.Index(r.lane.to.lanes[r.lane.input], r.lane), Stamps: tuples.Stamps}
	for i := range tuples.Len() {
		s.Tuples = tuples.Tuple(i).Append(s.Tuples)
	}
	return s
}

// restore loads Setup.From into the nodes, and returns it for the pump.
func (t *Task) restore() (*snapshot, error) {
	s := new(snapshot)
	if t.From == nil {
		return s, nil
	}
	if err := gob.NewDecoder(bytes.NewReader(t.From)).Decode(s); err != nil {
		return nil, fmt.Errorf("restoring %s: %w", t.Stage.Name(), err)
	}
	if len(s.Nodes) != len(t.nodes) && s.Nodes != nil {
		return nil, fmt.Errorf("restoring %s: the snapshot is another stage's", t.Stage.Name())
	}
	// The time between two runs is no latency.
	var earliest int64
	if s.Started != t.Board.View(t.Index).Started {
		earliest, s.Pump.Pace = t.Run.Now(), savedPace{Skipped: s.Pump.Records}
	}
	for i := range s.Nodes {
		n, saved := t.nodes[i], &s.Nodes[i]
		if n.Role == topology.SpoutRole && !n.Spout.Live && !s.Pump.Closed {
			saved.Counts.Tallies = nil // it meets the same lines on its way back
		}
		if err := n.restore(saved, earliest); err != nil {
			return nil, err
		}
	}
	for _, f := range s.Pump.Feeds {
		if env := &t.byID[f.Spout].env; f.Bookmark != nil {
			if env.Bookmarks == nil {
				env.Bookmarks = map[int][]byte{}
			}
			env.Bookmarks[f.Index] = f.Bookmark
		}
	}
	return s, nil
}

func (n *node) restore(s *savedNode, earliest int64) error {
	n.low = s.Low
	for i, lane := range slices.Concat(n.lanes...) {
		lane.marker = s.Lanes[i]
	}
	saved := s.Counts
	n.add(func(c *metrics.Counts) {
		c.Add(&metrics.Counts{Received: saved.Received, Emitted: saved.Emitted, Read: saved.Read, Digest: saved.Digest, Tallies: saved.Tallies, Own: saved.Own})
	})
	if n.env.Restarted = s.Bookmark == nil; s.Bookmark != nil {
		n.env.Bookmarks = map[int][]byte{0: s.Bookmark}
	}
	if n.operator == nil {
		return nil
	}
	if shape := n.operator.StateShape(); shape != s.Shape {
		return fmt.Errorf("restoring %s: its state was %s, and in this build is %s", n.Name, cmp.Or(s.Shape, "none"), cmp.Or(shape, "none"))
	}
	for _, r := range s.Held {
		if err := n.restoreRun(r, earliest); err != nil {
			return fmt.Errorf("restoring %s: %w", n.Name, err)
		}
		n.merge.arrivals = s.Arrivals
	}
	return n.operator.Restore(s.State)
}

func (n *node) restoreRun(s savedRun, earliest int64) error {
	tuples := n.merge.layouts[s.Input].NewBatch(len(s.Stamps)).Slice(0, len(s.Stamps))
	r := schema.NewReader(s.Tuples)
	for i, stamp := range s.Stamps {
		stamp.Origin = max(stamp.Origin, earliest)
		tuples.Stamps[i] = stamp
		r.Read(tuples.Tuple(i))
	}
	if r.Err() != nil || r.Len() > 0 {
		return schema.ErrDamaged
	}
	n.merge.newRun(n.lanes[s.Input][s.Sender], &buffer{tuples: tuples}, 0).high = tuples.Len()
	return nil
}
