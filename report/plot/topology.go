package plot

import (
	"bytes"
	_ "embed" // the template
	"fmt"
	"html/template"
	"strings"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/topology"
)

var (
	//go:embed topology.svg
	topologySource   string
	topologyTemplate = template.Must(template.New("").Funcs(template.FuncMap{"line": func(i int) int { return (i + 1) * textHeight }}).Parse(topologySource))
)

// saturated is the share of its time from which a stage counts as a run's limit.
const saturated = 0.5

type box struct {
	*slot
	Left, Corner int
	Class        string
}

type arrow struct {
	Path  string
	Fused bool
	Label *slot
}

// Topology draws a graph with its rates, and marks its bottleneck.
func Topology(title string, flags []string, g *results.Graph) Picture {
	busiest, stageBusy := g.Bottleneck(), 0.0
	for _, n := range g.Nodes {
		if n.Stage == g.Nodes[busiest].Stage {
			stageBusy += n.Busy
		}
	}
	mark, verdict := "bottleneck", "Tuples a second, warm-up included."
	if stageBusy < saturated {
		mark, verdict = "busiest", verdict+"\nThe busiest stage mostly waited: the limit\nwas the engine or the offered rate."
	}
	l := layOut(g, func(i int) []string {
		lines := nodeText(g.Nodes[i])
		if i == busiest {
			lines[2] += ": " + mark
		}
		return lines
	}, func(i int) []string { return edgeText(g.Edges[i]) })

	var boxes []box
	for i, s := range l.nodes {
		b := box{slot: s, Left: -s.Width / 2, Corner: 3, Class: "node"}
		if g.Nodes[i].Role != topology.BoltRole {
			b.Corner = 16
		}
		if i == busiest {
			b.Class = mark
		}
		boxes = append(boxes, b)
	}
	var arrows []arrow
	for i, route := range l.routes {
		arrows = append(arrows, arrow{Path: path(route), Fused: g.Edges[i].Fused, Label: route[len(route)-2]})
	}
	lines := []string{title}
	for _, flag := range flags {
		lines = append(lines, "["+flag+"]")
	}
	caption := textSlot(append(lines, strings.Split(verdict+"\nA dashed edge is fused: a plain call.", "\n")...), 6, 8)
	whole := max(l.Width, caption.Width)
	var svg bytes.Buffer
	if err := topologyTemplate.Execute(&svg, map[string]any{
		"Width": whole, "Height": l.Height + caption.Height, "Indent": (whole - l.Width) / 2, "Middle": whole / 2, "Bottom": l.Height - slotGap,
		"Boxes": boxes, "Arrows": arrows, "Caption": caption.Lines,
	}); err != nil {
		panic(err) // the template does not fit this code
	}
	return Picture{Name: "topology", Title: title, SVG: svg.Bytes()}
}

func nodeText(n results.Node) []string {
	name, rates := report.Printable(n.Name), "in "+brief(n.In)+", out "+brief(n.Out)
	if n.Tasks > 1 {
		name += fmt.Sprintf(" ×%d", n.Tasks)
	}
	switch n.Role {
	case topology.SpoutRole:
		rates = "out " + brief(n.Out)
	case topology.SinkRole:
		rates = "in " + brief(n.In)
	}
	return []string{name, rates, fmt.Sprintf("%.0f%% busy", 100*n.Busy)}
}

func edgeText(e results.Edge) []string {
	grouping := string(e.Grouping)
	if e.Key != "" {
		grouping = "by " + e.Key
	}
	return []string{report.Printable(grouping), brief(e.Rate)}
}

// path curves from each slot to the next, and runs straight down through those between its ends.
func path(route []*slot) string {
	var d strings.Builder
	x, y := route[0].X, route[0].Y+route[0].Height
	fmt.Fprintf(&d, "M%d %d", x, y)
	for i, s := range route[1:] {
		toX, last := s.X, i == len(route)-2
		if last { // arrows from different sides land apart
			toX += min(max((x-s.X)/4, -s.Width/3), s.Width/3)
		}
		middle := (y + s.Y) / 2
		fmt.Fprintf(&d, "C%d %d %d %d %d %d", x, middle, toX, middle, toX, s.Y)
		if x, y = toX, s.Y+s.Height; !last {
			fmt.Fprintf(&d, "V%d", y)
		}
	}
	return d.String()
}
