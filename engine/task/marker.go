package task

import (
	"math"

	"github.com/millrace-bench/millrace/topology"
)

// Marker tells a receiver how far a sender has come.
type Marker struct {
	Place  topology.Place // nothing below it will follow; topology.End is the end
	Origin int64          // the origin clock for the timers that it fires
	// Drained says that all sources have ended, at the stream time Last. Only
	// what later timers emit can follow, and it never comes before this news.
	Drained bool
	Last    int64
}

var firstMarker = Marker{Place: topology.Start, Last: math.MinInt64}

// mark notes a lane's marker, and moves the node on if that was its lowest.
func (t *Task) mark(n *node, from *lane, m Marker) {
	if m.Place.Before(from.marker.Place) || from.marker.Drained && !m.Drained {
		return
	}
	from.marker = m
	low := m
	for _, lanes := range n.lanes {
		for _, lane := range lanes {
			low.Place = low.Place.Min(lane.marker.Place)
			low.Drained = low.Drained && lane.marker.Drained
			low.Last = max(low.Last, lane.marker.Last)
		}
	}
	if low.Drained && !n.low.Drained && n.operator != nil {
		// Stop at the last record, so that those downstream learn of the end
		// before they meet what the timers after it emit.
		n.operator.EndAt(low.Last)
		last := low
		last.Place = low.Place.Min(topology.Place{Time: low.Last, Order: math.MaxUint64}).Max(n.low.Place)
		t.advance(n, last)
	}
	if n.low.Place.Before(low.Place) {
		t.advance(n, low)
	}
}

// advance does all of n's work below the marker, and passes the marker on.
func (t *Task) advance(n *node, m Marker) {
	if t.err != nil {
		return
	}
	n.low = m
	if n.sink != nil {
		t.reach(n)
		return
	}
	if n.operator != nil {
		left := t.enter(n)
		if n.merge != nil {
			n.merge.release(m.Place, n)
		}
		for n.operator.Due() <= min(m.Place.Time, topology.Never-1) && t.ctx.Err() == nil {
			n.operator.Fire(m.Origin)
		}
		n.operator.Flush()
		t.enter(left)
	}
	for output := range n.Outputs {
		for _, o := range n.outlets[output] {
			o.mark(m)
		}
		for _, lane := range n.local[output] {
			t.mark(lane.to, lane, m)
		}
	}
}
