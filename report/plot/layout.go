package plot

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/millrace-bench/millrace/bench/results"
)

// slot is the room for a component, for an edge's label, or for an edge that passes by. It is in pixels.
type slot struct {
	X, Y, Width, Height int // X is its middle, and Y its top
	Lines               []string
	above               []*slot
}

// layout is a graph in layers, from the spouts down. Components are on the
// even layers. An edge has a slot on each layer that it crosses, and its label
// in the last, so it runs through no box and no label.
type layout struct {
	layers        [][]*slot
	nodes         []*slot
	routes        [][]*slot // by edge, with both its ends
	Width, Height int
}

const slotGap, layerGap, textHeight = 12, 18, 15

func textSlot(lines []string, letterWidth, padding int) *slot {
	s := &slot{Lines: lines, Height: len(lines)*textHeight + padding}
	for _, line := range lines {
		s.Width = max(s.Width, utf8.RuneCountInString(line)*letterWidth+2*padding)
	}
	return s
}

func layOut(g *results.Graph, nodeText, edgeText func(int) []string) *layout {
	l, depth := &layout{}, make([]int, len(g.Nodes))
	for to := range g.Nodes {
		for _, e := range g.Edges {
			if e.To == to {
				depth[to] = max(depth[to], depth[e.From]+2)
			}
		}
		l.nodes = append(l.nodes, l.put(depth[to], textSlot(nodeText(to), 7, 10)))
	}
	for i, e := range g.Edges {
		route := []*slot{l.nodes[e.From]}
		for layer := depth[e.From] + 1; layer < depth[e.To]-1; layer++ {
			route = append(route, l.put(layer, &slot{}))
		}
		route = append(route, l.put(depth[e.To]-1, textSlot(edgeText(i), 6, 0)), l.nodes[e.To])
		for j, s := range route[1:] {
			s.above = append(s.above, route[j])
		}
		l.routes = append(l.routes, route)
	}
	l.place()
	return l
}

func (l *layout) put(layer int, s *slot) *slot {
	for len(l.layers) <= layer {
		l.layers = append(l.layers, nil)
	}
	l.layers[layer] = append(l.layers[layer], s)
	return s
}

// place centres each layer, in the order of what is above its slots, which spares most crossings.
func (l *layout) place() {
	for _, layer := range l.layers {
		l.Width = max(l.Width, breadth(layer))
	}
	for _, layer := range l.layers {
		slices.SortStableFunc(layer, func(a, b *slot) int { return cmp.Compare(a.pull(), b.pull()) })
		left, height := (l.Width-breadth(layer))/2+slotGap, 0
		for _, s := range layer {
			height = max(height, s.Height)
		}
		for _, s := range layer {
			s.X, s.Y, s.Height = left+s.Width/2, l.Height, height
			left += s.Width + slotGap
		}
		l.Height += height + layerGap + 2*len(layer)
	}
}

func breadth(layer []*slot) int {
	sum := slotGap
	for _, s := range layer {
		sum += s.Width + slotGap
	}
	return sum
}

func (s *slot) pull() (mean int) {
	for _, above := range s.above {
		mean += above.X / len(s.above)
	}
	return mean
}
