package plot

import (
	"math"
	"slices"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report"
)

// dots is a gonum Plotter: a line for each application, and on it a mark for each engine.
type dots struct {
	engines, lines []string
	rows           []report.Row
}

// Overview draws the main figure of every application, if there are several.
func Overview(f *results.Folder, groups []report.Group) []Picture {
	d := dots{engines: engines(f)}
	var missing []string
	for _, g := range groups {
		for _, r := range g.Rows {
			switch {
			case r.Role == results.Baseline:
			case !(bar{figure: r.Throughput}).drawn():
				missing = append(missing, g.App+" on "+r.Label+": "+r.Rate)
			default:
				if d.rows = append(d.rows, r); !slices.Contains(d.lines, lineOf(r)) {
					d.lines = append(d.lines, lineOf(r))
				}
			}
		}
	}
	if len(groups) < 2 || len(d.rows) == 0 {
		return nil
	}
	c := newChart("Throughput, median and interval", report.RateName(f), "")
	c.grid()
	c.Add(d)
	logarithmic(&c.X)
	var ticks gonum.ConstantTicks
	for i, line := range d.lines {
		ticks = append(ticks, gonum.Tick{Value: -float64(i), Label: line})
		c.makeRoom(line, 9, width)
	}
	c.Y.Tick.Marker, c.height = ticks, vg.Length(len(d.lines)*(8+5*len(d.engines)))+68
	for i, engine := range d.engines {
		c.explain(d.caption(engine), &plotter.Scatter{GlyphStyle: look{engine: i}.glyph(false)})
	}
	for _, line := range missing {
		c.explain(line)
	}
	return []Picture{c.picture("overview")}
}

func lineOf(r report.Row) string {
	return report.Printable(strings.Join(strings.Fields(r.App+" "+string(r.Role)+" "+r.Variant()), " "))
}

// caption names an engine, and the flags of its hollow marks.
func (d dots) caption(engine string) string {
	var flags []string
	for _, r := range d.rows {
		if r.Engine == engine {
			flags = append(flags, r.Flags...)
		}
	}
	if slices.Sort(flags); len(flags) > 0 {
		engine += "  [hollow: " + strings.Join(slices.Compact(flags), ", or ") + "]"
	}
	return report.Printable(engine)
}

func (d dots) DataRange() (left, right, bottom, top float64) {
	left = math.Inf(1)
	for _, r := range d.rows {
		left, right = min(left, r.Throughput.Low), max(right, r.Throughput.High)
	}
	return left, right, 0.5 - float64(len(d.lines)), 0.5
}

func (d dots) Plot(c draw.Canvas, p *gonum.Plot) {
	x, y := p.Transforms(&c)
	for _, r := range d.rows {
		l, t := look{engine: slices.Index(d.engines, r.Engine)}, r.Throughput
		level := y(-float64(slices.Index(d.lines, lineOf(r)))) + 2.5*vg.Length(len(d.engines)-1-2*l.engine)
		if len(t.Values) > 1 {
			whisker(c, l.colour(), x(t.Low), x(t.High), level)
		}
		c.DrawGlyph(l.glyph(len(r.Flags) > 0), vg.Point{X: x(t.Median), Y: level})
	}
}
