package bridge

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/topology"
)

// outbox is a worker's task.Transport. It writes parcels into the answer.
type outbox struct {
	to     io.Writer
	plan   *engine.Plan
	sender int
	edges  []*outEdge // by ID; nil for those that do not leave the stage
	buf    []byte     // the frame so far
	tails  [][]int    // by stage and task: where its last record's flags are in buf, or 0
	tuples int        // in this answer
	cut    byte       // the kind of frame that a long answer is cut into
	err    error
}

type outEdge struct {
	*topology.Edge
	codec
	lanes   []lane         // by target
	markers []*task.Marker // the last to each, if its records stand apart
	tails   []int
	spares  []topology.Batch
}

func newOutbox(to io.Writer, plan *engine.Plan, stage *engine.Stage, sender int, apart bool) *outbox {
	o := &outbox{
		to: to, plan: plan, sender: sender, cut: answerMore,
		edges: make([]*outEdge, len(plan.Topology.Edges)), buf: make([]byte, frameHead),
	}
	for _, other := range plan.Stages {
		tails := make([]int, other.Tasks)
		o.tails = append(o.tails, tails)
		for _, e := range plan.Crossing(other) {
			if plan.StageOf(e.From.From) == stage {
				o.edges[e.ID] = &outEdge{Edge: e, codec: newCodec(e, apart), markers: make([]*task.Marker, e.To.Tasks), lanes: make([]lane, e.To.Tasks), tails: tails}
			}
		}
	}
	return o
}

func (o *outbox) Batch(e *topology.Edge) topology.Batch {
	spares := &o.edges[e.ID].spares
	last := len(*spares) - 1
	if last < 0 {
		return e.From.Layout.NewBatch(o.plan.BatchSize)
	}
	b := (*spares)[last]
	*spares = (*spares)[:last]
	return b
}

func (o *outbox) Send(p task.Parcel) {
	e := o.edges[p.Edge.ID]
	if p.Tuples.Len() > 0 {
		o.addTuples(e, p.To, p.Tuples)
		e.spares = append(e.spares, p.Tuples.Emptied())
	}
	if p.Marked {
		o.addMarker(e, p.To, p.Marker)
	}
}

func (o *outbox) addTuples(e *outEdge, to int, b topology.Batch) {
	buf, first, last := o.buf, firstTuple(b), e.lanes[to].last
	target, sender, edge, tail := byte(to), byte(o.sender), byte(e.ID), 0
	for i := range b.Stamps {
		if len(buf) >= fullFrame {
			o.buf, e.tails[to] = buf, max(tail, e.tails[to])
			o.flush(o.cut, 0)
			buf = o.buf
		}
		if e.apart {
			e.forget(&last)
		}
		start := len(buf)
		buf = e.appendTuple(append(buf, 0, target, sender, edge, 0), &last, &b.Stamps[i], unsafe.Add(first, uintptr(i)*e.size))
		size := len(buf) - start - 1
		if size < longRecord {
			buf[start] = byte(size)
		} else if buf = widen(buf, start); size > maxTuple {
			o.buf, o.err = buf[:start], fmt.Errorf("%s: a tuple has %d bytes, want %d MiB at most on this engine", e.Edge, size, maxTuple>>20)
			return
		}
		tail = len(buf) - size + atFlags
	}
	o.buf, e.tails[to], e.lanes[to].last = buf, tail, last
	e.lanes[to].records += uint64(b.Len())
	o.tuples += b.Len()
}

// widen gives the record that ends buf, and whose length belongs at start, a long length.
func widen(buf []byte, start int) []byte {
	buf[start] = longRecord
	return slices.Insert(buf, start+1, binary.LittleEndian.AppendUint32(make([]byte, 0, 4), uint32(len(buf)-start-1))...)
}

func (o *outbox) addMarker(e *outEdge, to int, m task.Marker) {
	flags := byte(flagMarker)
	if e.apart {
		e.markers[to] = new(m)
	}
	if m.Drained {
		flags |= flagDrained
	}
	o.addCounted(e, to, flags, m.Place.Time, int64(m.Place.Order), m.Origin, m.Last)
	e.lanes[to].records++
}

// repeat tells every lane's receiver how many records it should have had, or
// else its last marker, which it may have missed.
func (o *outbox) repeat() {
	for _, e := range o.edges {
		for to := 0; e != nil && to < len(e.lanes); to++ {
			if m := e.markers[to]; m != nil {
				o.addMarker(e, to, *m)
			} else {
				o.addCounted(e, to, flagMarker|flagRepeat)
			}
		}
	}
}

func (o *outbox) addCounted(e *outEdge, to int, flags byte, numbers ...int64) {
	start := len(o.buf)
	o.buf = binary.AppendUvarint(append(o.buf, 0, byte(to), byte(o.sender), byte(e.ID), flags), e.lanes[to].records)
	for _, n := range numbers {
		o.buf = binary.AppendVarint(o.buf, n)
	}
	o.buf[start], e.tails[to] = byte(len(o.buf)-start-1), start+1+atFlags
}

func (o *outbox) empty() bool { return len(o.buf) == frameHead }

// flush writes the frame so far, and starts another.
func (o *outbox) flush(kind byte, number int) {
	for _, tails := range o.tails {
		for _, at := range tails {
			if at > 0 {
				o.buf[at] |= flagExchange
			}
		}
		clear(tails)
	}
	if o.err == nil {
		o.err = writeFrame(o.to, kind, number, o.buf)
	}
	o.buf = o.buf[:frameHead]
}

// aside writes a frame that holds no records, after those so far.
func (o *outbox) aside(kind byte, body []byte) {
	if !o.empty() {
		o.flush(o.cut, 0)
	}
	o.buf = append(o.buf, body...)
	o.flush(kind, 0)
}
