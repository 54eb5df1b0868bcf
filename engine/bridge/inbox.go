package bridge

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

var errDamaged = errors.New("the engine delivered a record that is damaged, or is another task's")

// inbox turns the records of a frame back into parcels. An engine may mix the
// lanes record by record, so each gathers a batch of its own.
type inbox struct {
	index     int
	batchSize int
	lanes     [maxIndexes][]inLane // by edge and sender
	waiting   []*inLane            // those that have had tuples in this frame
	receive   func(task.Parcel) error
}

type inLane struct {
	lane
	*codec
	edge    *topology.Edge
	sender  int
	room    topology.Batch // at its full length
	first   unsafe.Pointer // of room's tuples
	held    int
	waiting bool
}

func newInbox(plan *engine.Plan, stage *engine.Stage, index int, apart bool, receive func(task.Parcel) error) *inbox {
	in := &inbox{index: index, batchSize: plan.BatchSize, receive: receive}
	for _, e := range plan.Crossing(stage) {
		c := newCodec(e, apart)
		for sender := range plan.Senders(e) {
			in.lanes[e.ID] = append(in.lanes[e.ID], inLane{codec: &c, edge: e, sender: sender})
		}
	}
	return in
}

// deliver hands on all of a frame's records. Their text points into body.
func (in *inbox) deliver(body []byte) error {
	for len(body) > 0 {
		size, start := uint(body[0]), uint(1)
		if size == longRecord && len(body) >= 5 {
			size, start = uint(binary.LittleEndian.Uint32(body[1:])), 5
		}
		if size < recordHead || size > uint(len(body))-start {
			return errDamaged
		}
		record := body[start : start+size]
		body = body[start+size:]
		senders := in.lanes[record[atEdge]]
		if int(record[atSender]) >= len(senders) || int(record[atTarget]) != in.index {
			return errDamaged
		}
		l := &senders[record[atSender]]
		if record[atFlags]&flagMarker != 0 {
			if err := in.mark(l, record[atFlags], record[recordHead:]); err != nil {
				return err
			}
			continue
		}
		if !l.waiting {
			in.enlist(l)
		}
		if l.apart {
			l.forget(&l.last)
		}
		if !l.readTuple(record[recordHead:], &l.last, unsafe.Add(l.first, uintptr(l.held)*l.size)) {
			return errDamaged
		}
		l.room.Stamps[l.held] = l.last
		if l.held++; l.held == in.batchSize {
			if err := in.receive(in.parcel(l)); err != nil {
				return err
			}
		}
	}
	return in.release()
}

func (in *inbox) enlist(l *inLane) {
	if l.first == nil {
		l.room = l.edge.From.Layout.NewBatch(in.batchSize).Slice(0, in.batchSize)
		l.first = firstTuple(l.room)
	}
	l.waiting, in.waiting = true, append(in.waiting, l)
}

func (in *inbox) release() (err error) {
	for _, l := range in.waiting {
		if l.waiting = false; l.held > 0 && err == nil {
			err = in.receive(in.parcel(l))
		}
	}
	in.waiting = in.waiting[:0]
	return err
}

// parcel takes the tuples that the lane holds.
func (in *inbox) parcel(l *inLane) task.Parcel {
	p := task.Parcel{Edge: l.edge, From: l.sender, To: in.index, Tuples: l.room.Slice(0, l.held)}
	l.records, l.held = l.records+uint64(l.held), 0
	return p
}

func (in *inbox) mark(l *inLane, flags byte, data []byte) error {
	r := schema.NewReader(data)
	sent, repeat := r.Uint(), flags&flagRepeat != 0
	var m task.Marker
	if !repeat {
		m = task.Marker{Place: topology.Place{Time: r.Int(), Order: uint64(r.Int())}, Origin: r.Int(), Last: r.Int(), Drained: flags&flagDrained != 0}
	}
	switch arrived := l.records + uint64(l.held); {
	case r.Err() != nil || r.Len() > 0:
		return errDamaged
	case arrived != sent && !l.apart:
		return fmt.Errorf("%s: the engine delivered %d of the %d records that task %d sent to task %d", l.edge, arrived, sent, l.sender, in.index)
	case repeat:
		return nil
	}
	p := in.parcel(l)
	p.Marker, p.Marked = m, true
	l.records++
	return in.receive(p)
}
