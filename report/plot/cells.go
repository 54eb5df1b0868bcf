package plot

import (
	"cmp"
	"fmt"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report"
)

// Charts draws one application of a folder. A chart for which nothing was measured is left out.
func Charts(f *results.Folder, g report.Group) []Picture {
	a := application{Group: g, folder: f}
	var latency, overTime []curve
	for i, r := range g.Rows {
		if run := r.Typical(); run != nil {
			latency = append(latency, percentileCurve(a.look(i), flagged(r.Label, r.Flags), run.Window))
			overTime = append(overTime, timeCurve(a.look(i), flagged(r.Label, r.Flags), run.Window))
		}
	}
	return slices.Concat(
		a.throughput(), percentiles(g.App, !report.Searched(f), latency), a.load(), timeline(g.App, overTime), a.scaling(), a.resources(),
	)
}

type application struct {
	report.Group
	folder *results.Folder
}

// engines lists a folder's engines, each of which keeps its colour in every chart.
func engines(f *results.Folder) (names []string) {
	for _, c := range f.Cells {
		if !slices.Contains(names, c.Engine) {
			names = append(names, c.Engine)
		}
	}
	return names
}

func (a application) look(row int) look {
	l := look{engine: slices.Index(engines(a.folder), a.Rows[row].Engine)}
	if a.Rows[row].Role == results.Baseline {
		return look{engine: len(palette) - 1}
	}
	for _, earlier := range a.Rows[:row] {
		if earlier.Engine == a.Rows[row].Engine && earlier.Role != results.Baseline {
			l.variant++
		}
	}
	return l
}

func (a application) bars(pick func(report.Row) (*results.Figure, string)) (all bars) {
	for i, r := range a.Rows {
		figure, text := pick(r)
		if r.Status != results.OK {
			text = r.Rate
		}
		all = append(all, bar{look: a.look(i), figure: figure, text: flagged(r.Label+": "+cmp.Or(text, "not measured"), r.Flags)})
	}
	return all
}

func (a application) throughput() []Picture {
	return a.bars(func(r report.Row) (*results.Figure, string) {
		if d := r.Versus; d != nil && !d.Real {
			return r.Throughput, r.Rate + " (difference: " + r.Difference + ")"
		}
		return r.Throughput, r.Rate
	}).pictures("throughput", a.App+": throughput, median and interval", report.RateName(a.folder))
}

func (a application) resources() []Picture {
	cpu := a.bars(func(r report.Row) (*results.Figure, string) { return r.PerCPUSecond, r.PerCPU })
	memory := a.bars(func(r report.Row) (*results.Figure, string) { return inMiB(r.PeakRSSBytes), r.Peak })
	return slices.Concat(cpu.pictures("cpu", a.App+": work for the CPU time", "records a CPU second"), memory.pictures("memory", a.App+": peak memory", "MiB"))
}

func inMiB(bytes *results.Figure) *results.Figure {
	if bytes == nil {
		return nil
	}
	var values []float64
	for _, value := range bytes.Values {
		values = append(values, value/(1<<20))
	}
	return results.NewFigure(values...)
}

// load draws the rates that each cell's median search tried.
func (a application) load() []Picture {
	var curves []curve
	var boundMs float64
	for i, r := range a.Rows {
		run := r.Typical()
		if run == nil || run.Search == nil {
			continue
		}
		s := curve{look: a.look(i), label: flagged(r.Label, r.Flags)}
		for _, step := range slices.SortedStableFunc(slices.Values(run.Search.Steps), func(a, b results.Step) int { return cmp.Compare(a.Rate, b.Rate) }) {
			if step.Latency == nil || !drawable(step.Latency.P99) || !drawable(step.Rate) {
				continue
			}
			point := plotter.XY{X: step.Rate, Y: step.Latency.P99}
			if s.line = append(s.line, point); step.Limit == "" {
				s.solid = append(s.solid, point)
			} else {
				s.hollow = append(s.hollow, point)
			}
		}
		curves, boundMs = append(curves, s), run.Search.SLOMs
	}
	c := lineChart(a.App+": latency against load", "records a second offered", "p99, ms", curves)
	if c == nil {
		return nil
	}
	if drawable(boundMs) {
		bound := &plotter.Line{XYs: plotter.XYs{{X: c.X.Min, Y: boundMs}, {X: c.X.Max, Y: boundMs}}, LineStyle: look{engine: len(palette) - 1, variant: 2}.line()}
		c.Add(bound)
		c.explain(fmt.Sprintf("the bound, %g ms", boundMs), bound)
	}
	c.explain("a hollow mark is a rate that was not held")
	logarithmic(&c.X)
	logarithmic(&c.Y)
	return []Picture{c.picture("load")}
}

// scaling joins the cells that differ in parallelism alone.
func (a application) scaling() []Picture {
	var curves []curve
	var ticks gonum.ConstantTicks
	var caveats []string
	for _, r := range slices.SortedStableFunc(slices.Values(a.Rows), func(a, b report.Row) int { return cmp.Compare(a.Parallelism, b.Parallelism) }) {
		if r.Parallelism <= 0 || r.Role == results.Baseline {
			continue
		}
		if !(bar{figure: r.Throughput}).drawn() {
			caveats = append(caveats, r.Label+": "+r.Rate)
			continue
		}
		label := report.Label(results.Key{Engine: r.Engine, Role: r.Role, Varied: r.Varied})
		i := slices.IndexFunc(curves, func(s curve) bool { return s.label == label })
		if i < 0 {
			l := look{engine: slices.Index(engines(a.folder), r.Engine)}
			for slices.ContainsFunc(curves, func(s curve) bool { return s.look == l }) {
				l.variant++
			}
			i, curves = len(curves), append(curves, curve{look: l, label: label})
		}
		curves[i].addFigure(float64(r.Parallelism), r.Throughput, len(r.Flags) > 0)
		if len(r.Flags) > 0 {
			caveats = append(caveats, flagged("hollow: "+r.Label, r.Flags))
		}
		ticks = append(ticks, gonum.Tick{Value: float64(r.Parallelism), Label: fmt.Sprint(r.Parallelism)})
	}
	if ticks = slices.Compact(ticks); len(ticks) < 2 {
		return nil
	}
	c := lineChart(a.App+": scaling", "parallelism", report.RateName(a.folder), curves)
	for _, caveat := range caveats {
		c.explain(caveat)
	}
	fromZero(&c.X)
	fromZero(&c.Y)
	c.X.Tick.Marker = ticks
	return []Picture{c.picture("scaling")}
}

func (s *curve) addFigure(x float64, f *results.Figure, hollow bool) {
	point := plotter.XY{X: x, Y: f.Median}
	if s.line = append(s.line, point); hollow {
		s.hollow = append(s.hollow, point)
	} else {
		s.solid = append(s.solid, point)
	}
	if len(f.Values) > 1 {
		s.intervals.XYs = append(s.intervals.XYs, point)
		s.intervals.YErrors = append(s.intervals.YErrors, struct{ Low, High float64 }{f.Median - f.Low, f.High - f.Median})
	}
}
