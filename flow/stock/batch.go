package stock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/topology"
)

var (
	batchField     = flow.FieldName("field", flow.Body, "the text to gather")
	batchSize      = config.Int("size", 100, config.Between(1, 1e6), "the most events in a batch")
	batchWait      = seconds("wait_sec", 1, 0.001, "the stream time after its first event at which a batch leaves, full or not")
	batchSeparator = config.Separator("separator", "newline", "what stands between two texts")
)

func init() {
	flow.Register(config.Part{
		Name: "batch", Summary: "joins the texts of a group's events, and emits the `by` fields, the joined text and its `count`",
		Settings: []config.Declared{by, batchField, batchSize, batchWait, batchSeparator},
	}, newBatch)
}

type batch struct {
	key                 []*flow.Field
	keyShape            flow.Shape
	text, joined, count *flow.Field
	size                int
	wait                int64
	separator           string
	tied                bool
}

// gathered is the state of a group.
type gathered struct {
	key   flow.Event
	items []item
}

type item struct {
	topology.Place
	text string
}

func newBatch(s *flow.Setup) flow.Bolt {
	b := &batch{
		text: s.Field(batchField, flow.Text), size: batchSize.Get(s.Config), wait: millis(s, batchWait), separator: batchSeparator.Get(s.Config), tied: s.Tied,
	}
	if b.text.Name == "count" {
		s.Fail(batchField, "but the results have another field of that name, want a transform to rename it first")
	}
	b.key, b.keyShape = keyOf(s, b.text.Name, "count")
	shape := b.keyShape
	shape, b.joined = shape.With(b.text.Name, flow.Text)
	shape, b.count = shape.With("count", flow.Int)
	return flow.Keyed(shape, b.key, b.add, b.close)
}

func (b *batch) add(e *flow.Event, g *gathered, out *flow.Out) {
	if len(g.items) == 0 {
		key := b.keyShape.From(b.key, e, out)
		g.key = key.Clone()
		out.SetTimer(out.Time() + b.wait)
	}
	switch g.items = append(g.items, item{out.Place(), strings.Clone(b.text.Text(e))}); {
	case len(g.items) < b.size:
	case b.tied: // more events of this place may come, and belong before this one
		out.SetTimer(out.Time() + 1)
	default:
		b.emit(g.key, g.items, out)
		out.Drop()
	}
}

func (b *batch) close(g *gathered, out *flow.Out) {
	slices.SortFunc(g.items, func(x, y item) int {
		return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.Order, y.Order), strings.Compare(x.text, y.text))
	})
	rest := g.items
	for len(rest) >= b.size || len(rest) > 0 && rest[0].Time+b.wait <= out.Time() {
		n := min(len(rest), b.size)
		b.emit(g.key, rest[:n], out)
		rest = rest[n:]
	}
	if g.items = slices.Delete(g.items, 0, len(g.items)-len(rest)); len(g.items) == 0 {
		out.Drop()
	} else {
		out.SetTimer(g.items[0].Time + b.wait)
	}
}

func (b *batch) emit(result flow.Event, items []item, out *flow.Out) {
	space := topology.Scratch[[]byte](out.Context)
	*space = append((*space)[:0], items[0].text...)
	for _, next := range items[1:] {
		*space = append(append(*space, b.separator...), next.text...)
	}
	b.joined.SetText(&result, out.Text(*space), out)
	b.count.SetInt(&result, int64(len(items)), out)
	out.Emit(result)
}
