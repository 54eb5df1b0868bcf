package metrics

import (
	"math"
	"slices"
	"strings"
)

// Own sums up the values of a metric that a bolt has declared.
type Own struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit,omitempty"`
	Count int64   `json:"count"` // from 1
	Sum   float64 `json:"sum"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Last  float64 `json:"-"` // it has a meaning only for one task
}

// Mean returns the mean of the values.
func (o Own) Mean() float64 { return o.Sum / float64(o.Count) }

// AddOwn adds later values to the metric of that name.
func (c *Counts) AddOwn(more Own) {
	i, found := slices.BinarySearchFunc(c.Own, more.Name, func(o Own, name string) int { return strings.Compare(o.Name, name) })
	if !found {
		c.Own = slices.Insert(c.Own, i, Own{Name: more.Name, Unit: more.Unit, Min: more.Min, Max: more.Max})
	}
	o := &c.Own[i]
	o.Count, o.Min, o.Max, o.Last = o.Count+more.Count, min(o.Min, more.Min), max(o.Max, more.Max), more.Last
	o.Sum = max(-math.MaxFloat64, min(o.Sum+more.Sum, math.MaxFloat64)) // JSON has no infinity
}
