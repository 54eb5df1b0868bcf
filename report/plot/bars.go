package plot

import (
	"image/color"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/millrace-bench/millrace/bench/results"
)

// bar is a figure with its interval, under a line of text.
type bar struct {
	look
	text   string
	figure *results.Figure // nil for the text alone
}

// bars is a gonum Plotter. Its text stands above each bar, where long labels and flags have room.
type bars []bar

const barRow, barThickness = 28, 10

func (b bar) drawn() bool {
	return b.figure != nil && drawable(b.figure.Low) && drawable(b.figure.High)
}

func (all bars) DataRange() (left, right, bottom, top float64) {
	for _, b := range all {
		if b.drawn() {
			right = max(right, b.figure.High)
		}
	}
	return 0, right, 0, 1
}

func (all bars) Plot(c draw.Canvas, p *gonum.Plot) {
	x, _ := p.Transforms(&c)
	for i, b := range all {
		top := c.Max.Y - vg.Length(i)*barRow - lineHeight
		c.FillText(lettering(9), vg.Point{X: x(0), Y: top + 1}, b.text)
		if !b.drawn() {
			continue
		}
		c.SetColor(b.colour())
		c.Fill(vg.Rectangle{Min: vg.Point{X: x(0), Y: top - barThickness}, Max: vg.Point{X: x(b.figure.Median), Y: top}}.Path())
		if len(b.figure.Values) > 1 {
			whisker(c, color.Black, x(b.figure.Low), x(b.figure.High), top-barThickness/2)
		}
	}
}

func whisker(c draw.Canvas, colour color.Color, low, high, y vg.Length) {
	const reach = 2.5
	pen := draw.LineStyle{Color: colour, Width: 0.8}
	c.StrokeLine2(pen, low, y, high, y)
	c.StrokeLine2(pen, low, y-reach, low, y+reach)
	c.StrokeLine2(pen, high, y-reach, high, y+reach)
}

// pictures returns the chart, or none if no bar has a figure.
func (all bars) pictures(name, title, unit string) []Picture {
	if !slices.ContainsFunc(all, bar.drawn) {
		return nil
	}
	c := newChart(title, unit, "")
	c.Add(all)
	c.HideY()
	fromZero(&c.X)
	for _, b := range all {
		c.makeRoom(b.text, 9, 2*margin)
	}
	c.height = vg.Length(len(all))*barRow + 68
	return []Picture{c.picture(name)}
}
