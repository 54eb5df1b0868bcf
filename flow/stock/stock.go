// Package stock holds the bolts that every topology file can name.
//
// Events that share a place reach a bolt in an order that depends on the tasks
// before it. So each bolt here gives the same results in any such order: a count
// emits only its key, sums are exact, and ties are settled by the events' fields.
package stock

import (
	"math"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
)

var by = flow.FieldNames("by", "up to 4 fields, whose values part the events into groups; with none, all are one group")

// keyOf returns the fields that a bolt groups by, and a fresh shape of them. Its results add the given names.
func keyOf(s *flow.Setup, added ...string) ([]*flow.Field, flow.Shape) {
	fields := s.Fields(by, flow.MaxKeyFields)
	shape := flow.ShapeOf(fields...)
	for _, name := range added {
		if shape.Find(name) != nil {
			s.Fail(by, "but the results have another field named %s, want a transform to rename it first", name)
		}
	}
	return fields, shape
}

// seconds declares a span of stream time.
func seconds(key string, fallback, least float64, summary string) config.Setting[float64] {
	return config.Float(key, fallback, config.Between(least, 1e10), summary)
}

func millis(s *flow.Setup, span config.Setting[float64]) int64 {
	return int64(math.Round(1000 * span.Get(s.Config)))
}
