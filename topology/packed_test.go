package topology_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/millrace-bench/millrace/topology"
)

type touch struct {
	ID    int32
	Leave bool
}

type stay struct{ touches, last int64 }

func TestPackedStateAgreesWithAMapThroughDropsSweepsAndRestores(t *testing.T) {
	const period, patience = 500, 300
	var touches *topology.Node
	graph, err := build(func(visits *topology.Stream[visit]) {
		topology.AddSink(visits.Topology(), &topology.Node{Name: "unused", Tasks: 1}, topology.Shuffled(visits))
		touches = &topology.Node{Name: "touches", Tasks: 1}
		drain(topology.Bolt(topology.Component{Name: "bolt", Ordered: true},
			topology.Packed(topology.AddSpout[touch](visits.Topology(), touches), topology.Field[touch, int32]("ID"), func(e *touch, s *stay, out *topology.Out[stay]) {
				out.Emit(*s)
				if *s = (stay{s.touches + 1, out.Time()}); e.Leave {
					out.Drop()
				}
			}),
			topology.Sweep[stay, stay](period, func(s *stay, now int64) bool { return now-s.last > patience })))
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []stay
	fresh := func() *topology.Operator {
		return graph.Nodes[3].NewOperator(topology.Env{BatchSize: 1}, func(_ *topology.Port, b topology.Batch) { got = append(got, topology.Tuples[stay](b)...) })
	}
	op, r, model := fresh(), rand.New(rand.NewPCG(5, 6)), map[int32]stay{}
	ids := []int32{0, math.MaxInt32}
	for range 30_000 {
		ids = append(ids, r.Int32())
	}
	var now int64
	for round := range 2000 {
		var tuples []touch
		var stamps []topology.Stamp
		var want []stay
		for range r.IntN(200) {
			if r.IntN(50) == 0 {
				if now++; now%period == 0 {
					maps.DeleteFunc(model, func(_ int32, s stay) bool { return now-s.last > patience })
				}
			}
			e := touch{ID: ids[r.IntN(1+r.IntN(len(ids)))], Leave: r.IntN(4) == 0}
			tuples, stamps, want = append(tuples, e), append(stamps, topology.Stamp{Place: topology.Place{Time: now}}), append(want, model[e.ID])
			if model[e.ID] = (stay{model[e.ID].touches + 1, now}); e.Leave {
				delete(model, e.ID)
			}
		}
		got = got[:0]
		for b := topology.BatchOf(touches.Outputs[0].Layout, tuples, stamps); b.Len() > 0; {
			if b = b.Slice(op.Process(0, b), b.Len()); b.Len() > 0 {
				op.Fire(0)
			}
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("round %d: %+v met the state %+v, want %+v", round, tuples[i], got[i], want[i])
			}
		}
		if round%300 == 299 {
			saved := op.Snapshot(nil)
			if op = fresh(); op.Restore(saved) != nil {
				t.Fatal("the snapshot does not restore")
			}
			if keys, _ := op.StateSize(); keys != len(model) {
				t.Fatalf("round %d: %d keys, want %d", round, keys, len(model))
			}
		}
	}
	for op.Due() != topology.Never {
		op.Fire(0)
	}
	if keys, _ := op.StateSize(); keys != 0 {
		t.Errorf("%d keys outlast the sweeps", keys)
	}
}
