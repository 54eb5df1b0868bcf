package topology

import "math"

// Metric is a quantity of a bolt's own, such as a size or a score, whose values
// a run sums up and reports. Declare one as a package variable. Unlike a
// [Tally] it is not verified, so its values may depend on the task or a clock.
type Metric struct {
	Name string
	Unit string // for people; it may be empty
}

// Observed is a run of values of one metric.
type Observed struct {
	Metric              *Metric
	Count               int64
	Sum, Min, Max, Last float64
}

// notFinite stands in for the metric of a value that no sum and no JSON could hold.
var notFinite = &Metric{Name: "values left out for being NaN or infinite"}

// Observe adds a value to a metric.
func (c *Context) Observe(metric *Metric, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		metric, value = notFinite, 1
	}
	for i := range c.observed {
		if o := &c.observed[i]; o.Metric == metric {
			o.Count, o.Sum, o.Min, o.Max, o.Last = o.Count+1, o.Sum+value, min(o.Min, value), max(o.Max, value), value
			return
		}
	}
	c.observed = append(c.observed, Observed{Metric: metric, Count: 1, Sum: value, Min: value, Max: value, Last: value})
}

func (c *Context) flushObserved() {
	if c.env.Observed != nil {
		for _, o := range c.observed {
			c.env.Observed(o)
		}
	}
	c.observed = c.observed[:0]
}
