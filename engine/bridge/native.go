package bridge

import (
	"context"
	"errors"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// native is a source task of the native control. It hands Java the input's
// records once, as a lap. From then on Java loops over them and its receivers
// drop them, and the workers only keep count: one marker for each round.
type native struct {
	task.Setup
	out     *outbox
	left    int64
	records int64
}

const (
	longestLap  = 1 << 16
	nativeRound = 1 << 16
)

// lapTransport passes on tuples alone.
type lapTransport struct{ *outbox }

func (t lapTransport) Send(p task.Parcel) {
	p.Marked = false
	t.outbox.Send(p)
}

func loadLap(ctx context.Context, setup task.Setup, out *outbox, sleeper *task.Sleeper) (*native, error) {
	n, tasks := &native{Setup: setup, out: out, left: setup.Run.Load.Share(setup.Index, setup.Stage.Tasks)}, int64(setup.Stage.Tasks)
	lap, once := newOutbox(out.to, setup.Run.Plan, setup.Stage, setup.Index, false), engine.NewRun(setup.Run.Plan, engine.Load{Records: longestLap * tasks})
	lap.cut, once.Stdin = answerLap, setup.Run.Stdin
	setup.Run, setup.Board, setup.Transport = once, once.Progress, lapTransport{lap}
	t, err := task.Open(ctx, setup)
	if err != nil {
		return nil, err
	}
	once.Progress.Start()
	for err == nil && !t.Done() {
		wait, failed := t.Pump()
		if err = errors.Join(failed, ctx.Err()); wait > 0 {
			sleeper.Sleep(wait)
		}
	}
	if lap.flush(answerLap, 0); lap.tuples == 0 {
		n.left = 0
	}
	return n, errors.Join(err, lap.err, t.Close())
}

// step returns how many records Java is to emit, and adds the markers that follow them.
func (n *native) step() (round int, ended bool) {
	round = int(min(n.left, nativeRound))
	n.left, n.records = n.left-int64(round), n.records+int64(round)
	m := task.Marker{Place: topology.Place{Time: n.records}}
	if ended = n.left == 0 || n.Board.View(n.Index).Stopping; ended {
		m = task.Marker{Place: topology.End, Drained: true}
	}
	n.Board.Sent(n.Index, m.Place, n.records)
	spout := n.Stage.Nodes[0]
	n.Run.Metrics.Components[spout.ID][n.Index].Update(func(c *metrics.Counts) { c.Emitted += int64(round) })
	edge := spout.Outputs[0].Edges[0]
	for to := range edge.To.Tasks {
		n.out.Send(task.Parcel{Edge: edge, To: to, Marker: m, Marked: true})
	}
	return round, ended
}

// countDropped credits a sink with the records that Java dropped in its place.
func countDropped(sink task.Setup, records int) {
	counts := sink.Run.Metrics.Components[sink.Stage.Nodes[0].ID][sink.Index]
	counts.Update(func(c *metrics.Counts) { c.Add(&metrics.Counts{Received: []int64{int64(records)}}) })
}
