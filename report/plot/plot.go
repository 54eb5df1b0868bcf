// Package plot draws results as SVG, for the page and for papers. Gonum's plot
// draws the charts, and [Topology] lays out a graph.
//
// A picture may be used away from its table, so each carries its cells' flags,
// and names the cells that have no figure wherever it lists cells.
package plot

import (
	"bytes"
	"image/color"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Picture is one drawing.
type Picture struct {
	Name  string // says what it shows, in a word or two that suit a file's name
	Title string
	SVG   []byte
}

// Sizes, in points.
const (
	width, height = 380, 220
	lineHeight    = 13
	margin        = 8
)

const fontFamilies = "Liberation Sans,Arial,Helvetica,sans-serif"

// palette is that of Okabe and Ito, which colour-blind readers can tell apart.
var palette = []color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{86, 180, 233, 255}, {213, 94, 0, 255}, {90, 90, 90, 255},
}

// look is how a series is drawn: by its engine, and by which of that engine's series it is.
type look struct{ engine, variant int }

func (l look) colour() color.Color { return palette[l.engine%len(palette)] }

func (l look) line() draw.LineStyle {
	dashes := [][]vg.Length{nil, {5, 2}, {1.5, 2}, {7, 2, 1.5, 2}, {10, 4}}
	return draw.LineStyle{Color: l.colour(), Width: 1.4, Dashes: dashes[l.variant%len(dashes)]}
}

func (l look) glyph(hollow bool) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}
	shape := shapes[l.engine%len(shapes)]
	if hollow {
		shape = hollowed{shape}
	}
	return draw.GlyphStyle{Color: l.colour(), Radius: 3, Shape: shape}
}

// hollowed is a mark with a white middle. Gonum's own outlines are too faint to see in print.
type hollowed struct{ draw.GlyphDrawer }

func (h hollowed) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	h.GlyphDrawer.DrawGlyph(c, style, at)
	c.DrawGlyph(draw.GlyphStyle{Color: color.White, Radius: 0.6 * style.Radius, Shape: h.GlyphDrawer}, at)
}

func lettering(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: gonum.DefaultTextHandler}
}

// chart is a plot with its legend below it, where that hides no data.
type chart struct {
	*gonum.Plot
	legend        gonum.Legend
	width, height vg.Length
}

func newChart(title, x, y string) *chart {
	c := &chart{Plot: gonum.New(), legend: gonum.NewLegend(), width: width, height: height}
	c.Title.Text, c.X.Label.Text, c.Y.Label.Text = title, x, y
	c.Title.TextStyle.Font, c.Title.Padding = lettering(11).Font, 6
	for _, axis := range []*gonum.Axis{&c.X, &c.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = lettering(9.5).Font, lettering(9).Font
		axis.Tick.Marker, axis.Tick.Length, axis.Padding, axis.Label.Padding = gonum.TickerFunc(linearTicks), 4, 0, 3
	}
	c.legend.TextStyle.Font, c.legend.Left, c.legend.Top, c.legend.Padding = lettering(9).Font, true, true, 3
	c.makeRoom(title, 11, 0)
	return c
}

func (c *chart) grid() {
	g := plotter.NewGrid()
	g.Vertical.Color, g.Horizontal.Color = color.Gray{215}, color.Gray{215}
	c.Add(g)
}

// makeRoom widens the chart for a line of text that has an indent.
func (c *chart) makeRoom(line string, size, indent vg.Length) {
	c.width = max(c.width, lettering(size).Width(line)+indent+3*margin)
}

func (c *chart) explain(line string, marks ...gonum.Thumbnailer) {
	c.legend.Add(line, marks...)
	c.makeRoom(line, 9, c.legend.ThumbnailWidth)
}

func (c *chart) picture(name string) Picture {
	below := c.legend.Rectangle(draw.Canvas{}).Size().Y
	canvas := vgsvg.New(c.width, c.height+below+margin)
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	c.Draw(draw.Crop(whole, margin, -2*margin, below+2*margin, -margin/2))
	c.legend.Draw(draw.Crop(whole, margin, 0, 0, -c.height))
	var svg bytes.Buffer
	_, _ = canvas.WriteTo(&svg) // a Buffer does not fail
	return Picture{Name: name, Title: c.Title.Text, SVG: bytes.ReplaceAll(svg.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:"+fontFamilies))}
}

// drawable keeps out what was not measured, and what no axis could hold.
func drawable(x float64) bool { return x > 1e-9 && x < 1e15 }

// fromZero starts an axis at 0, so that lengths compare. Call it once the data is added.
func fromZero(axis *gonum.Axis) { axis.Min, axis.Max = 0, max(axis.Max*1.05, 0.01) }

// logarithmic makes an axis so. Call it once the data is added.
func logarithmic(axis *gonum.Axis) {
	axis.Min, axis.Max = axis.Min/1.6, axis.Max*1.6
	axis.Scale, axis.Tick.Marker = gonum.LogScale{}, gonum.TickerFunc(logTicks)
}

// linearTicks marks an axis that starts at 0 with three to seven round numbers.
func linearTicks(_, high float64) (ticks []gonum.Tick) {
	step := math.Pow(10, math.Floor(math.Log10(high/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if high/step > 6.5 {
			step *= factor
		}
	}
	for i := 0.0; i*step <= high; i++ {
		ticks = append(ticks, gonum.Tick{Value: i * step, Label: brief(i * step)})
	}
	return ticks
}

func logTicks(low, high float64) (ticks []gonum.Tick) {
	steps := []float64{1, 2, 5}
	if high/low > 500 {
		steps = steps[:1]
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
		for _, step := range steps {
			if x := step * math.Pow(10, power); x >= low && x <= high {
				ticks = append(ticks, gonum.Tick{Value: x, Label: brief(x)})
			}
		}
	}
	return ticks
}

// brief writes a number for an axis or a box: 0.05, 120 or 2.5M.
func brief(x float64) string {
	value, prefix := x, ""
	if x >= 1000 {
		value, prefix = humanize.ComputeSI(x)
	}
	if value > 0 {
		scale := math.Pow(10, 2-math.Floor(math.Log10(value)))
		value = math.Round(value*scale) / scale
	}
	return humanize.Ftoa(value) + prefix
}

func flagged(label string, flags []string) string {
	if len(flags) == 0 {
		return label
	}
	return label + "  [" + strings.Join(flags, ", ") + "]"
}
