package task

import (
	"math"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// pacer says when a source task's records are due. It reads no clock.
//
// Under a rate, record i is due i / rate after the start, or when its shape
// has offered as many. Under a pace, a
// record is due (its stream time − the first paced time) / pace after it. Times
// are rounded down to about a microsecond, which can only add to latency and
// lets sinks record neighbours together.
type pacer struct {
	load      engine.Load
	perRecord float64 // ns, under a rate
	perMilli  float64 // ns, under a pace
	start     int64   // 0 during the lead-in
	from      int64   // the first paced stream time; Never until the first record
	skipped   int64   // records that an earlier process emitted
	slice     slice   // under a shape
}

// slice is a short stretch of a shape, within which the rate counts as
// constant. So a record costs a multiplication, whatever the curve.
type slice struct {
	number     float64 // from 1
	from, to   float64 // the ns at a constant rate that its ends stand for
	start, per float64 // its own start in ns, and its ns for each of those
}

const slicesInPeriod = 1000

// shaped turns ns at a constant rate into ns under the shape. They must not fall from call to call.
func (p *pacer) shaped(even float64) float64 {
	s, shape := &p.slice, &p.load.Shape
	for even >= s.to {
		length := shape.Period * float64(time.Second) / slicesInPeriod
		s.start, s.number = s.number*length, s.number+1
		s.from, s.to = s.to, max(s.to, shape.Even(s.number*shape.Period/slicesInPeriod)*float64(time.Second))
		s.per = length / (s.to - s.from)
	}
	return s.start + (even-s.from)*s.per
}

const dueGrain = 1<<10 - 1

func newPacer(load engine.Load, tasks int, start int64) *pacer {
	p := &pacer{load: load, start: start, from: topology.Never}
	if load.Rate > 0 {
		p.perRecord = float64(time.Second) * float64(tasks) / load.Rate
	} else {
		p.perMilli = float64(time.Millisecond) / load.Pace
	}
	if load.PaceFrom > 0 {
		p.start = 0
	}
	return p
}

// inLeadIn reports whether the pacer waits for the lead-in's work to reach the sinks.
func (p *pacer) inLeadIn() bool { return p.start == 0 }

// due returns when the task's record number index is due.
func (p *pacer) due(index int64, stamp *topology.Stamp) int64 {
	if p.from == topology.Never {
		p.from = stamp.Time + p.load.PaceFrom
	}
	if p.inLeadIn() {
		if stamp.Time < p.from {
			return stamp.Origin
		}
		return math.MaxInt64
	}
	const farOff = 1 << 61
	after := float64(index-p.skipped)*p.perRecord + float64(stamp.Time-p.from)*p.perMilli
	if p.load.Shape.Varies() {
		after = p.shaped(after)
	}
	return (p.start + int64(min(after, farOff))) &^ dueGrain
}

// admit gives the records that are due by now their origin, and returns their
// number. The first is the task's record number index.
func (p *pacer) admit(stamps []topology.Stamp, index, now int64) int {
	for i := range stamps {
		due := p.due(index+int64(i), &stamps[i])
		if due > now {
			return i
		}
		stamps[i].Origin = due
	}
	return len(stamps)
}
