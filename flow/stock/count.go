package stock

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
)

var countInto = flow.FieldName("into", "count", "the field for the count")

func init() {
	flow.Register(config.Part{
		Name: "count", Summary: "for each event, emits its `by` fields and how many of its group have come so far",
		Settings: []config.Declared{by, countInto},
	}, newCount)
}

func newCount(s *flow.Setup) flow.Bolt {
	name := countInto.Get(s.Config)
	key, keyShape := keyOf(s, name)
	shape, count := keyShape.With(name, flow.Int)
	handle := func(e *flow.Event, seen *int64, out *flow.Out) {
		*seen++
		result := keyShape.From(key, e, out)
		count.SetInt(&result, *seen, out)
		out.Emit(result)
	}
	if len(key) == 1 && key[0].Kind == flow.Text {
		from, to := key[0], shape.Fields[0]
		handle = func(e *flow.Event, seen *int64, out *flow.Out) {
			*seen++
			var result flow.Event
			to.SetText(&result, from.Text(e), out)
			count.SetInt(&result, *seen, out)
			out.Emit(result)
		}
	}
	b := flow.Keyed(shape, key, handle, nil)
	b.AtMostOne, b.AnyOrder = true, true
	return b
}
