package stock

import (
	"slices"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/topology"
)

const maxSlides = 10_000

var (
	windowField = flow.FieldName("field", "", "the number to aggregate; with none, events are only counted")
	windowSize  = seconds("size_sec", 60, 0.001, "a window's length in stream time")
	windowSlide = seconds("slide_sec", 0, 0, "how often one ends, which must divide its length; 0 for windows that do not overlap")
)

func init() {
	flow.Register(config.Part{
		Name:     "window",
		Summary:  "as a window ends, emits for each group that it holds the `by` fields, `start`, `end` and `count`, and a field's `sum`, `mean`, `min` and `max`",
		Settings: []config.Declared{by, windowField, windowSize, windowSlide},
	}, newWindow)
}

type window struct {
	size, slide            int64
	key                    []*flow.Field
	keyShape               flow.Shape
	field                  *flow.Field // nil if it only counts
	start, end, count      *flow.Field
	sum, mean, least, most *flow.Field
}

// group is the state of a group: its key, and a pane for each slide that had events, oldest first.
type group struct {
	key   flow.Event
	panes []pane
}

type pane struct {
	end, count  int64
	sum         bolt.Sum
	least, most flow.Value
}

func newWindow(s *flow.Setup) flow.Bolt {
	w := &window{size: millis(s, windowSize), slide: millis(s, windowSlide)}
	if w.slide == 0 {
		w.slide = w.size
	}
	if w.size%w.slide != 0 || w.size/w.slide > maxSlides {
		windowSlide.Fail(s.Config, "want size_sec to be 1 to %d times as much, with nothing left over", maxSlides)
	}
	added := []string{"start", "end", "count"}
	if windowField.IsSet(s.Config) {
		w.field, added = s.Field(windowField, flow.Float, flow.Int), append(added, "sum", "mean", "min", "max")
	}
	w.key, w.keyShape = keyOf(s, added...)
	shape := w.keyShape
	shape, w.start = shape.With("start", flow.Time)
	shape, w.end = shape.With("end", flow.Time)
	if shape, w.count = shape.With("count", flow.Int); w.field != nil {
		shape, w.sum = shape.With("sum", flow.Float)
		shape, w.mean = shape.With("mean", flow.Float)
		shape, w.least = shape.With("min", w.field.Kind)
		shape, w.most = shape.With("max", w.field.Kind)
	}
	return flow.Keyed(shape, w.key, w.add, w.close)
}

func (w *window) add(e *flow.Event, g *group, out *flow.Out) {
	if len(g.panes) == 0 {
		key := w.keyShape.From(w.key, e, out)
		g.key = key.Clone()
	}
	if len(g.panes) == 0 || g.panes[len(g.panes)-1].end <= out.Time() {
		end := out.NextMultiple(w.slide)
		g.panes = append(g.panes, pane{end: end})
		out.SetTimer(end)
	}
	p := &g.panes[len(g.panes)-1]
	if w.field != nil {
		v := w.field.Value(e)
		w.widen(p, v, v)
		p.sum.Add(w.field.Float(e))
	}
	p.count++
}

// widen makes a pane's range hold another, before that is counted in.
func (w *window) widen(p *pane, least, most flow.Value) {
	if p.count == 0 || w.field.Kind.Compare(least, p.least) < 0 {
		p.least = least
	}
	if p.count == 0 || w.field.Kind.Compare(most, p.most) > 0 {
		p.most = most
	}
}

func (w *window) close(g *group, out *flow.Out) {
	whole, end := topology.Scratch[pane](out.Context), out.Time()
	whole.count = 0
	whole.sum.Clear()
	for i := range g.panes {
		p := &g.panes[i]
		if w.field != nil {
			w.widen(whole, p.least, p.most)
			whole.sum.AddAll(&p.sum)
		}
		whole.count += p.count
	}
	result := g.key
	w.start.SetInt(&result, end-w.size, out)
	w.end.SetInt(&result, end, out)
	if w.count.SetInt(&result, whole.count, out); w.field != nil {
		sum := whole.sum.Total()
		w.sum.SetFloat(&result, sum, out)
		w.mean.SetFloat(&result, sum/float64(whole.count), out)
		w.least.Set(&result, whole.least, out)
		w.most.Set(&result, whole.most, out)
	}
	out.Emit(result)
	if g.panes[0].end <= end+w.slide-w.size {
		g.panes = slices.Delete(g.panes, 0, 1)
	}
	if len(g.panes) == 0 {
		out.Drop()
	} else {
		out.SetTimer(end + w.slide)
	}
}
