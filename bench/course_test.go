package bench_test

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// course is an obstacle course for engines: two spouts with gaps and late
// records, two streams from one bolt, every grouping, both kinds of timer,
// dropped keys and work after the end. Its results hash all that a key has
// seen, in order, so any slip changes them.
var course = topology.App{Name: "course", Prefix: "co", Wire: func(t *topology.Topology) {
	component := func(name string, ordered bool) topology.Component {
		return topology.Component{Name: name, Threads: name, Ordered: ordered}
	}
	byKey, echoes := topology.Field[event, int]("Key"), topology.Named[event]("echoes")
	left := spout.From[event](t, spout.Spec{Name: "left", Key: "left", Parser: "Events", Generator: "Events"})
	right := spout.From[event](t, spout.Spec{Name: "right", Key: "right", Parser: "Events", Generator: "Events"})
	fork := func(e *event, out *topology.Out[event]) {
		for i := range e.Value % 4 {
			if next := (event{Key: e.Key, Value: e.Value + i}); next.Value%3 == 0 {
				echoes.Emit(out.Context, next)
			} else {
				out.Emit(next)
			}
		}
	}
	forked := topology.Bolt(component("fork", false), topology.Shuffle(left, fork).Emits(echoes), topology.Shuffle(right, fork))
	folded := topology.Bolt(component("fold", true),
		topology.Fields(forked, byKey, fold(1)), topology.Fields(echoes, byKey, fold(2)), topology.OnTimer(expire))
	totals := topology.Bolt(component("total", true), topology.Global(folded, addUp), topology.OnTimer(publish))
	swept := topology.Bolt(component("sweep", true),
		topology.Fields(folded, byKey.Kept(), hold), topology.Broadcast(totals, learn), topology.OnSharedTimer(sweep))
	sink.ByKey(sink.Spec{Name: "folded", Key: "folded"}, byKey.Kept(), folded)
	sink.To(sink.Spec{Name: "rest", Key: "rest"}, totals, swept)
}}

type event struct {
	Time  record.Time
	Key   int
	Value uint64
}

type noParser struct{}

func (noParser) Parse(_ string, records []event) ([]event, error) { return records, nil }

func init() {
	parser.Register(config.Part{Name: "Events"}, func(config.Scope) parser.Parser[event] { return noParser{} })
	generator.Register(config.Part{Name: "Events"}, func(config.Scope) generator.Generator[event] {
		return generator.Generator[event]{Start: func(task generator.Task) func(*event) bool {
			var now int
			return func(e *event) bool {
				if now += task.Rand.IntN(5) - 1; task.Rand.IntN(300) == 0 {
					now += 400
				}
				*e = event{Time: record.Time(now), Key: task.Rand.IntN(30), Value: task.Rand.Uint64() >> 1}
				return true
			}
		}}
	})
}

var thirds = &topology.Tally{Name: "thirds"}

func fold(input uint64) func(*event, *uint64, *topology.Out[event]) {
	return func(e *event, hash *uint64, out *topology.Out[event]) {
		*hash = *hash*31 + e.Value*input
		out.SetTimer(out.Time() + int64(*hash%90))
		if *hash%3 == 0 {
			out.Count(thirds)
			out.Emit(event{Key: e.Key, Value: *hash})
		}
	}
}

func expire(key int, hash *uint64, out *topology.Out[event]) {
	out.Emit(event{Time: record.Time(out.Time()), Key: key, Value: *hash})
	if *hash%2 == 0 {
		out.Drop()
	} else if !out.PastEnd() {
		out.SetTimer(out.NextMultiple(70))
	}
}

func addUp(e *event, sum *uint64, out *topology.Out[event]) {
	*sum += e.Value
	out.SetTimer(out.NextMultiple(10))
}

func publish(_ topology.Whole, sum *uint64, out *topology.Out[event]) {
	total := event{Time: record.Time(out.Time()), Value: *sum}
	if out.PastEnd() {
		total.Key = -1
	}
	out.Emit(total)
}

type shared struct{ total uint64 }

func hold(e *event, held *uint64, out *topology.Out[event]) { *held += e.Value }

func learn(e *event, s *shared, out *topology.Out[event]) {
	s.total = e.Value
	out.SetTimer(out.Time() + 3)
}

func sweep(s *shared, out *topology.Out[event]) {
	for key, held := range topology.Keys[int, uint64](out.Context) {
		out.Emit(event{Key: key, Value: *held ^ s.total})
		if *held%4 == 0 {
			out.Drop()
		}
	}
}
