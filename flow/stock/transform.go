package stock

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
)

var (
	set  = flow.Formulas("set", "the fields to add or replace, in order")
	keep = flow.FieldNames("keep", "the fields to emit, in order; all if unset")
)

func init() {
	flow.Register(config.Part{Name: "transform", Summary: "sets fields by expressions, and drops others", Settings: []config.Declared{set, keep}}, newTransform)
}

func newTransform(s *flow.Setup) flow.Bolt {
	var assignments []flow.Assignment
	var kept []*flow.Field
	if assignments, s.In = s.Assignments(set); assignments != nil || !set.IsSet(s.Config) {
		kept = s.Fields(keep, len(s.In.Fields))
	}
	if !set.IsSet(s.Config) && !keep.IsSet(s.Config) {
		set.Fail(s.Config, "want fields to set, or to keep")
	}
	shape := s.In
	if kept != nil {
		shape = flow.ShapeOf(kept...)
	}
	b := flow.Each(shape, func(e *flow.Event, out *flow.Out) {
		result := *e
		for _, a := range assignments {
			v, ok := a.Of(&result, out)
			if !ok {
				return
			}
			a.To.Set(&result, v, out)
		}
		if kept != nil {
			result = shape.From(kept, &result, out)
		}
		out.Emit(result)
	})
	b.AtMostOne = true
	return b
}
