package task

import "github.com/millrace-bench/millrace/topology"

// outlet shares the tuples of an edge that leaves the task among the tasks of
// its consumer. A batch goes when it is full, or at the next sweep.
type outlet struct {
	task    *Task
	edge    *topology.Edge
	parcels []Parcel // by receiver: what has been gathered for it
	turn    int      // the receiver of the next shuffled piece
	targets []int32
	picks   [][]int32 // by receiver
}

func newOutlet(t *Task, e *topology.Edge) *outlet {
	o := &outlet{task: t, edge: e, parcels: make([]Parcel, e.To.Tasks), picks: make([][]int32, e.To.Tasks), turn: t.Index % e.To.Tasks}
	for to := range o.parcels {
		o.parcels[to] = Parcel{Edge: e, From: t.Index, To: to}
	}
	return o
}

func (o *outlet) add(b topology.Batch) {
	receivers := len(o.parcels)
	switch {
	case receivers == 1 || o.edge.Grouping == topology.GlobalGrouping:
		o.addTo(0, b)
	case o.edge.Grouping == topology.BroadcastGrouping:
		for to := range receivers {
			o.addTo(to, b)
		}
	case o.edge.Grouping == topology.ShuffleGrouping:
		// Whole pieces, rather than tuples in turn, are one copy here and few steps in a merge.
		piece := (b.Len() + receivers - 1) / receivers
		for low := 0; low < b.Len(); low += piece {
			o.addTo(o.turn, b.Slice(low, min(low+piece, b.Len())))
			o.turn = (o.turn + 1) % receivers
		}
	default:
		o.addByKey(b)
	}
}

func (o *outlet) addTo(to int, b topology.Batch) {
	for b.Len() > 0 {
		b = b.Slice(o.room(to).Append(b), b.Len())
		o.sendIfFull(to)
	}
}

func (o *outlet) addByKey(b topology.Batch) {
	if len(o.targets) < b.Len() {
		o.targets = make([]int32, b.Len())
	}
	targets := o.targets[:b.Len()]
	o.edge.Route(b, len(o.parcels), targets)
	for i, to := range targets {
		o.picks[to] = append(o.picks[to], int32(i))
	}
	for to, picks := range o.picks {
		for o.picks[to] = picks[:0]; len(picks) > 0; {
			picks = picks[o.room(to).AppendPicked(b, picks):]
			o.sendIfFull(to)
		}
	}
}

func (o *outlet) room(to int) *topology.Batch {
	tuples := &o.parcels[to].Tuples
	if tuples.Room() == 0 {
		*tuples = o.task.Transport.Batch(o.edge)
	}
	return tuples
}

func (o *outlet) sendIfFull(to int) {
	if o.parcels[to].Tuples.Room() == 0 {
		o.send(to)
	}
}

// mark has the marker go with each receiver's next parcel. It replaces one
// that is still waiting, but keeps that one's earlier origin.
func (o *outlet) mark(m Marker) {
	for to := range o.parcels {
		p, origin := &o.parcels[to], m.Origin
		if p.Marked {
			origin = min(origin, p.Marker.Origin)
		}
		p.Marker, p.Marked = m, true
		p.Marker.Origin = origin
	}
	if m.Drained {
		o.sendAll() // no later tuple may get ahead of it
	}
}

func (o *outlet) sendAll() {
	for to := range o.parcels {
		if p := &o.parcels[to]; p.Marked || p.Tuples.Len() > 0 {
			o.send(to)
		}
	}
}

func (o *outlet) send(to int) {
	p := &o.parcels[to]
	left := o.task.enter(nil) // waiting for the receiver is no component's time
	o.task.Transport.Send(*p)
	o.task.enter(left)
	p.Tuples, p.Marked = topology.Batch{}, false
}
