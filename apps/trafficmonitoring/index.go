package trafficmonitoring

import (
	"math"
	"math/bits"
	"slices"

	"github.com/paulmach/orb"
)

// index finds the road at a point. It is a tree of boxes, each of which holds
// those below it, and its leaves hold the segments' reach. A grid of cells was
// turned down: one stray or very long road makes its cells too large or too many.
type index struct {
	roads    roads
	segments []segment
	nodes    []node // each after its children, so the root is the last
}

const fanOut = 8

// node has a box for each child. A child is a node's number, or a segment's with all bits flipped.
type node struct {
	boxes    [fanOut]box
	children [fanOut]int32
}

// box is a Bound in whole units, rounded outwards, so that a test takes two comparisons. Its zero value is empty.
type box struct{ left, bottom, width, height uint32 }

// units turns degrees into steps of about 1 cm, keeping their order.
func units(degrees float64) uint32 { return uint32((min(max(degrees, -180), 180) + 180) * 1e7) }

func boxAround(b orb.Bound) box {
	left, bottom := units(b.Left()), units(b.Bottom())
	return box{left: left, bottom: bottom, width: units(b.Right()) - left + 1, height: units(b.Top()) - bottom + 1}
}

// holds returns 1 if the point is in the box, and otherwise 0, without a branch.
func (b *box) holds(x, y uint32) uint64 {
	return (uint64(x-b.left) - uint64(b.width)) & (uint64(y-b.bottom) - uint64(b.height)) >> 63
}

// entry is a child, while the tree is built.
type entry struct {
	bound orb.Bound
	child int32
}

func newIndex(lines roads) *index {
	ix := &index{roads: lines}
	var leaves []entry
	for i, l := range lines {
		for j := 1; j < len(l.points); j++ {
			s := segment{from: l.points[j-1], to: l.points[j], reach: length(l.width, 10), line: i}
			leaves = append(leaves, entry{bound: s.bound(), child: ^int32(len(ix.segments))})
			ix.segments = append(ix.segments, s)
		}
	}
	ix.addNode(leaves)
	return ix
}

// addNode adds a tree of the leaves. It halves the largest share until each child has one.
func (ix *index) addNode(leaves []entry) entry {
	shares := append(make([][]entry, 0, fanOut), leaves)
	for len(shares) < min(fanOut, len(leaves)) {
		slices.SortFunc(shares, func(a, b []entry) int { return len(b) - len(a) })
		first, second := halve(shares[0])
		shares[0], shares = first, append(shares, second)
	}
	var n node
	bound := leaves[0].bound
	for i, share := range shares {
		child := share[0]
		if len(share) > 1 {
			child = ix.addNode(share)
		}
		n.boxes[i], n.children[i], bound = boxAround(child.bound), child.child, bound.Union(child.bound)
	}
	ix.nodes = append(ix.nodes, n)
	return entry{bound: bound, child: int32(len(ix.nodes) - 1)}
}

// halve parts two or more leaves by their centres, across the middle of the longer side.
func halve(leaves []entry) (first, second []entry) {
	centres := leaves[0].bound.Center().Bound()
	for i := range leaves {
		centres = centres.Extend(leaves[i].bound.Center())
	}
	axis := 0
	if centres.Top()-centres.Bottom() > centres.Right()-centres.Left() {
		axis = 1
	}
	n, middle := 0, centres.Center()[axis]
	for i := range leaves {
		if leaves[i].bound.Center()[axis] < middle {
			leaves[i], leaves[n] = leaves[n], leaves[i]
			n++
		}
	}
	if n == 0 || n == len(leaves) {
		n = len(leaves) / 2
	}
	return leaves[:n], leaves[n:]
}

// candidate is a line that has a segment in reach.
type candidate struct {
	distance float64
	line     int
}

// tie is how much further than the nearest a segment may be, and still win by coming first, in m.
const tie = 0.001

// nearest returns the id of the road at a point, if one is in reach. It overwrites space.
func (ix *index) nearest(p orb.Point, space *[]candidate) (id int64, ok bool) {
	*space = ix.search(&ix.nodes[len(ix.nodes)-1], viewFrom(p), units(p.Lon()), units(p.Lat()), (*space)[:0])
	if len(*space) == 0 {
		return 0, false
	}
	least, first := math.Inf(1), len(ix.roads)
	for _, c := range *space {
		least = min(least, c.distance)
	}
	for _, c := range *space {
		if c.distance <= least+tie {
			first = min(first, c.line)
		}
	}
	return ix.roads[first].id, true
}

func (ix *index) search(n *node, v view, x, y uint32, found []candidate) []candidate {
	var hits uint64
	for i := range n.boxes {
		hits |= n.boxes[i].holds(x, y) << i
	}
	for ; hits != 0; hits &= hits - 1 {
		child := n.children[bits.TrailingZeros64(hits)]
		if child >= 0 {
			found = ix.search(&ix.nodes[child], v, x, y, found)
			continue
		}
		s := &ix.segments[^child]
		if distance := v.distanceTo(s); distance < s.reach {
			found = append(found, candidate{distance: distance, line: s.line})
		}
	}
	return found
}
