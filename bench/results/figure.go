package results

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

const (
	confidence = 0.95
	// FewestToDiffer is the fewest runs on each side with which a difference can be told from noise.
	FewestToDiffer = 4
)

// Figure is the median of a cell's runs, and an interval that assumes no distribution.
type Figure struct {
	Median, Low, High float64
	// Confidence is the chance that the interval holds the true median. It is at
	// least 0.95 from six runs on. With fewer the interval is their whole range,
	// and its confidence is lower: 0.75 for three, 0 for one.
	Confidence float64
	Values     []float64 // one for each run, ascending
}

// NewFigure summarises values, and returns nil if there are none.
func NewFigure(values ...float64) *Figure {
	if len(values) == 0 {
		return nil
	}
	f := &Figure{Values: slices.Sorted(slices.Values(values))}
	s := benchmath.AssumeNothing.Summary(f.sample(), confidence)
	f.Median, f.Low, f.High, f.Confidence = s.Center, s.Lo, s.Hi, s.Confidence
	if n := len(values); math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		f.Low, f.High, f.Confidence = f.Values[0], f.Values[n-1], 1-math.Exp2(float64(1-n))
	}
	return f
}

func (f *Figure) sample() *benchmath.Sample {
	return benchmath.NewSample(f.Values, &benchmath.DefaultThresholds)
}

// Difference is how one figure stands to another, by the Mann-Whitney U test.
type Difference struct {
	Ratio  float64 // of the medians
	P      float64
	Real   bool // it is beyond the noise
	TooFew bool // with so few runs, no difference could be
}

// Against compares f with base. It returns nil if either is.
func (f *Figure) Against(base *Figure) *Difference {
	if f == nil || base == nil {
		return nil
	}
	c := benchmath.AssumeNothing.Compare(base.sample(), f.sample())
	d := &Difference{Ratio: f.Median / base.Median, P: c.P, Real: c.P <= c.Alpha}
	d.TooFew = !d.Real && min(c.N1, c.N2) < FewestToDiffer
	return d
}

// String gives a real difference in per cent, and any other as none.
func (d *Difference) String() string {
	switch {
	case d == nil:
		return ""
	case d.TooFew:
		return "too few runs"
	case !d.Real:
		return "none"
	}
	return fmt.Sprintf("%+.1f%%", 100*(d.Ratio-1))
}
