package trafficmonitoring

import (
	"math"

	"github.com/paulmach/orb"
)

const metresPerDegree = 111200

// view is the flat map around a point: metres east and north of it.
//
// Products are wrapped in float64 so that no processor fuses them with a sum,
// which could move a fix at the very edge of a road's reach.
type view struct {
	origin orb.Point
	cos    float64
}

func viewFrom(origin orb.Point) view {
	return view{origin: origin, cos: math.Cos(origin.Lat() * (math.Pi / 180))}
}

func (v view) place(p orb.Point) (x, y float64) {
	return float64((p.Lon() - v.origin.Lon()) * metresPerDegree * v.cos), float64((p.Lat() - v.origin.Lat()) * metresPerDegree)
}

func length(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }

func (v view) distance(p orb.Point) float64 { return length(v.place(p)) }

// distanceTo returns the distance to the segment's nearest point.
func (v view) distanceTo(s *segment) float64 {
	x, y := v.place(s.from)
	endX, endY := v.place(s.to)
	dx, dy := endX-x, endY-y
	var along float64
	if square := float64(dx*dx) + float64(dy*dy); square > 0 {
		along = min(max(-(float64(x*dx)+float64(y*dy))/square, 0), 1)
	}
	return length(x+float64(along*dx), y+float64(along*dy))
}

// segment is two neighbouring points of a road's line.
type segment struct {
	from, to orb.Point
	reach    float64 // m; a fix that is nearer may be on it
	line     int     // of the roads
}

// bound returns a box that holds every point within the segment's reach.
func (s *segment) bound() orb.Bound {
	const slack = 1.001 // far more than rounding takes
	box := s.from.Bound().Extend(s.to)
	lat := slack * s.reach / metresPerDegree
	lon := lat / viewFrom(orb.Point{0, min(90, max(-box.Bottom(), box.Top())+lat)}).cos
	return orb.Bound{Min: orb.Point{box.Left() - lon, box.Bottom() - lat}, Max: orb.Point{box.Right() + lon, box.Top() + lat}}
}
