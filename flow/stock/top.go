package stock

import (
	"slices"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
)

var (
	topField    = flow.FieldName("field", "count", "what to rank by; other fields settle a tie, the lower first")
	topN        = config.Int("n", 10, config.Between(1, 10_000), "how many events to emit")
	topOrder    = config.Choice("order", []string{"highest", "lowest"}, "which come first")
	topDistinct = flow.FieldNames("distinct", "of the events that agree in these fields, only the best is ranked")
	topSize     = seconds("size_sec", 0.001, 0.001, "the stream time that one ranking spans; the default ranks each result of a `window` before it")
)

func init() {
	flow.Register(config.Part{
		Name: "top", Summary: "as a span of time ends, emits each group's best events, with a `rank` from 1",
		Settings: []config.Declared{by, topField, topN, topOrder, topDistinct, topSize},
	}, newTop)
}

type top struct {
	in          flow.Shape
	field, rank *flow.Field
	distinct    flow.Shape
	n, sign     int
	size        int64
}

func newTop(s *flow.Setup) flow.Bolt {
	t := &top{
		in: s.In, field: s.Field(topField), distinct: flow.Shape{Fields: s.Fields(topDistinct, len(s.In.Fields))},
		n: topN.Get(s.Config), sign: 1, size: millis(s, topSize),
	}
	if topOrder.Get(s.Config) == "highest" {
		t.sign = -1
	}
	key, _ := keyOf(s, "rank")
	shape, rank := s.In.With("rank", flow.Int)
	t.rank = rank
	return flow.Keyed(shape, key, t.add, t.close)
}

// compare is negative if a is the better.
func (t *top) compare(a, b flow.Event) int {
	if order := t.field.Compare(&a, &b); order != 0 {
		return t.sign * order
	}
	return t.in.Compare(&a, &b)
}

func (t *top) add(e *flow.Event, best *[]flow.Event, out *flow.Out) {
	if len(*best) == 0 {
		out.SetTimer(out.NextMultiple(t.size))
	} else if len(*best) == t.n && t.compare(*e, (*best)[t.n-1]) >= 0 {
		return
	}
	if len(t.distinct.Fields) > 0 {
		if i := slices.IndexFunc(*best, func(held flow.Event) bool { return t.distinct.Compare(&held, e) == 0 }); i >= 0 {
			if t.compare(*e, (*best)[i]) >= 0 {
				return
			}
			*best = slices.Delete(*best, i, i+1)
		}
	}
	*best = bolt.Top(*best, e.Clone(), t.n, t.compare)
}

func (t *top) close(best *[]flow.Event, out *flow.Out) {
	for i, e := range *best {
		t.rank.SetInt(&e, int64(i+1), out)
		out.Emit(e)
	}
	out.Drop()
}
