package plot

import (
	"math"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/millrace-bench/millrace/bench/results"
)

// curve is one series of a line chart.
type curve struct {
	look
	label         string
	line          plotter.XYs
	solid, hollow plotter.XYs // points to mark
	intervals     intervals
}

type intervals struct {
	plotter.XYs
	plotter.YErrors
}

// lineChart returns nil if no curve has a point.
func lineChart(title, x, y string, curves []curve) *chart {
	curves = slices.DeleteFunc(curves, func(s curve) bool { return len(s.line)+len(s.hollow) == 0 })
	if len(curves) == 0 {
		return nil
	}
	c := newChart(title, x, y)
	c.grid()
	for _, s := range curves {
		line, solid := &plotter.Line{XYs: s.line, LineStyle: s.look.line()}, &plotter.Scatter{XYs: s.solid, GlyphStyle: s.glyph(false)}
		c.Add(line, solid, &plotter.Scatter{XYs: s.hollow, GlyphStyle: s.glyph(true)})
		if len(s.intervals.XYs) > 0 {
			c.Add(&plotter.YErrorBars{XYs: s.intervals.XYs, YErrors: s.intervals.YErrors, LineStyle: look{engine: s.engine}.line(), CapWidth: 5})
		}
		c.explain(s.label, line)
	}
	return c
}

// nines spreads percentiles so that 90, 99 and 99.9 are equally far apart.
func nines(percent float64) float64 { return -math.Log10(1 - percent/100) }

func percentileCurve(l look, label string, w *results.Window) curve {
	s := curve{look: l, label: label}
	for _, p := range w.Percentiles {
		if drawable(p.Ms) && drawable(nines(p.Percent)) {
			s.line = append(s.line, plotter.XY{X: nines(p.Percent), Y: p.Ms})
		}
	}
	if len(s.line) == 1 {
		s.solid = s.line
	}
	return s
}

func percentiles(subject string, atSaturation bool, curves []curve) []Picture {
	title := subject + ": latency by percentile"
	if atSaturation {
		title += ", at saturation"
	}
	c := lineChart(title, "percentile", "ms", curves)
	if c == nil {
		return nil
	}
	fromZero(&c.X)
	logarithmic(&c.Y)
	var ticks gonum.ConstantTicks
	for i, label := range []string{"50", "90", "99", "99.9", "99.99", "99.999"} {
		if at := max(float64(i), nines(50)); at <= c.X.Max {
			ticks = append(ticks, gonum.Tick{Value: at, Label: label})
		}
	}
	c.X.Tick.Marker = ticks
	return []Picture{c.picture("latency")}
}

func timeCurve(l look, label string, w *results.Window) curve {
	s := curve{look: l, label: label}
	for _, sample := range w.Timeline {
		if !drawable(sample.Seconds) || sample.Throughput != 0 && !drawable(sample.Throughput) {
			continue
		}
		point := plotter.XY{X: sample.Seconds, Y: sample.Throughput}
		if s.line = append(s.line, point); w.WarmupSeconds > 0 && sample.Seconds >= w.WarmupSeconds && s.solid == nil {
			s.solid = plotter.XYs{point}
		}
	}
	return s
}

func timeline(subject string, curves []curve) []Picture {
	warmedUp := slices.ContainsFunc(curves, func(s curve) bool { return s.solid != nil })
	c := lineChart(subject+": throughput over time", "seconds", "records a second", curves)
	if c == nil {
		return nil
	}
	fromZero(&c.X)
	fromZero(&c.Y)
	if warmedUp {
		c.explain("a mark shows where the warm-up ended")
	}
	return []Picture{c.picture("timeline")}
}

// Progress draws what is known of a run that still goes on.
func Progress(subject string, atSaturation bool, engine string, w *results.Window) []Picture {
	return slices.Concat(
		timeline(subject, []curve{timeCurve(look{}, engine, w)}),
		percentiles(subject, atSaturation, []curve{percentileCurve(look{}, engine, w)}),
	)
}
