package topology_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

type visit struct {
	Who  string
	Page int
}

type history struct {
	pages  []int
	counts map[int]float64
	first  *visit
}

type report struct{ Text string }

var byWho = topology.Field[visit, string]("Who")

func build(wire func(visits *topology.Stream[visit])) (*topology.Topology, error) {
	cfg, _ := config.Load("")
	graph := topology.Build(topology.App{Name: "test", Prefix: "t", Wire: func(t *topology.Topology) {
		wire(topology.AddSpout[visit](t, &topology.Node{Name: "spout", Tasks: 1}))
	}}, cfg, topology.Options{})
	_, faults := cfg.Check("t")
	return graph, faults
}

func drain[T any](s *topology.Stream[T]) {
	topology.AddSink(s.Topology(), &topology.Node{Name: "sink", Tasks: 1}, topology.Shuffled(s))
}

func remember(v *visit, h *history, out *topology.Out[report]) {
	if h.first == nil {
		h.first, h.counts = &visit{v.Who, v.Page}, map[int]float64{}
	}
	h.pages = append(h.pages, v.Page)
	h.counts[v.Page] += 0.5
	out.SetTimer(out.Time() + 40)
}

func forget(who string, h *history, out *topology.Out[report]) {
	out.Emit(report{fmt.Sprint(out.Time(), who, h.pages, h.counts, *h.first, *topology.Shared[int](out.Context))})
	out.Drop()
}

func TestARestoredOperatorGoesOnAsIfUnbroken(t *testing.T) {
	graph, err := build(func(visits *topology.Stream[visit]) {
		drain(topology.Bolt(topology.Component{Name: "bolt", Ordered: true},
			topology.Fields(visits, byWho, remember), topology.OnTimer(forget),
			topology.Broadcast(visits, func(_ *visit, all *int, out *topology.Out[report]) { *all++; out.SetTimer(out.Time() + 25) }),
			topology.OnSharedTimer(func(all *int, out *topology.Out[report]) { out.Emit(report{fmt.Sprint(out.Time(), *all)}) })))
	})
	if err != nil {
		t.Fatal(err)
	}
	run := func(restoreEvery int) (reports []string) {
		fresh := func() *topology.Operator {
			return graph.Nodes[1].NewOperator(topology.Env{BatchSize: 1}, func(_ *topology.Port, b topology.Batch) {
				reports = append(reports, topology.Tuples[report](b)[0].Text)
			})
		}
		op, r := fresh(), rand.New(rand.NewPCG(3, 4))
		for i := range 400 {
			for op.Due() <= int64(i) {
				op.Fire(0)
			}
			b := topology.BatchOf(graph.Edges[0].From.Layout, []visit{{fmt.Sprint("visitor ", r.IntN(9)), r.IntN(4)}}, []topology.Stamp{{Place: topology.Place{Time: int64(i)}}})
			op.Process(0, b)
			op.Process(1, b)
			if i%restoreEvery == restoreEvery-1 {
				snapshot := op.Snapshot(nil)
				if fresh().Restore(snapshot[:i%len(snapshot)]) == nil {
					t.Fatal("a snapshot that was cut short is restored")
				}
				if op = fresh(); op.Restore(snapshot) != nil {
					t.Fatal("a snapshot is not restored")
				}
			}
		}
		slices.Sort(reports)
		return reports
	}
	if unbroken, restored := run(1000), run(7); len(unbroken) < 50 || !slices.Equal(unbroken, restored) {
		t.Errorf("unbroken: %q\nrestored: %q", unbroken, restored)
	}
}

func TestMistakesInTheWiringAreFaults(t *testing.T) {
	plain, pass := topology.Component{Name: "bolt"}, func(v *visit, out *topology.Out[visit]) { out.Emit(*v) }
	for want, wire := range map[string]func(*topology.Stream[visit]){
		"nothing takes its stream": func(v *topology.Stream[visit]) { topology.Bolt(plain, topology.Shuffle(v, pass)) },
		"two components": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Shuffle(topology.Bolt(plain, topology.Shuffle(v, pass)), pass)))
		},
		"want it to be Ordered": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Fields(v, byWho, remember), topology.OnTimer(forget)))
		},
		"differ in the type": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Fields(v, byWho, remember), topology.Fields(v, byWho, func(*visit, *int, *topology.Out[report]) {})))
		},
		"is not plain data": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Fields(v, byWho, func(*visit, *chan int, *topology.Out[report]) {})))
		},
		"the key type is float64": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Fields(v, topology.By("x", func(*visit) float64 { return 0 }), remember)))
		},
		"is not grouped by a key": func(v *topology.Stream[visit]) {
			drain(topology.Bolt(plain, topology.Fields(v, byWho.Kept(), remember)))
		},
	} {
		if _, err := build(wire); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
