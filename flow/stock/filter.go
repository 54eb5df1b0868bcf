package stock

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
)

var where = flow.Formula("where", "what is true of the events to keep")

func init() {
	flow.Register(config.Part{Name: "filter", Summary: "keeps the events for which a condition is true", Settings: []config.Declared{where}}, newFilter)
}

func newFilter(s *flow.Setup) flow.Bolt {
	b := flow.Each(s.In, s.Condition(where).Filter)
	b.AtMostOne = true
	return b
}
