package trafficmonitoring

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/paulmach/orb"
)

func searchEverySegment(ix *index, p orb.Point) (id int64, ok bool) {
	v, least := viewFrom(p), math.Inf(1)
	for _, s := range ix.segments {
		if d := v.distanceTo(&s); d < s.reach {
			least = min(least, d)
		}
	}
	for _, s := range ix.segments {
		if d := v.distanceTo(&s); d < s.reach && d <= least+tie {
			return ix.roads[s.line].id, true
		}
	}
	return 0, false
}

func TestIndexAgreesWithASearchOfEverySegment(t *testing.T) {
	for seed, centre := range []orb.Point{{116.4, 39.9}, {0, 0}, {-70, -55}, {179.999, 70}, {-179.999, 10}, {10, 89.9995}, {10, -89.9995}} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		near := func(p orb.Point, metres float64) orb.Point {
			lat := min(max(p.Lat()+r.NormFloat64()*metres/metresPerDegree, -90), 90)
			return orb.Point{min(max(p.Lon()+r.NormFloat64()*metres/metresPerDegree/viewFrom(p).cos, -180), 180), lat}
		}
		lines := roads{{points: orb.LineString{{-100, -30}, centre}, id: -1, width: usualWidth}}
		for id := range int64(200) {
			l := line{points: orb.LineString{near(centre, 1000)}, id: id, width: []float64{0.1, 5, 5, 60}[r.IntN(4)]}
			for range 1 + r.IntN(3) {
				l.points = append(l.points, near(l.points[len(l.points)-1], []float64{0, 20, 300}[r.IntN(3)]))
			}
			if r.IntN(10) == 0 { // the other carriageway, which ties
				l.points = slices.Clone(lines[r.IntN(len(lines))].points)
				slices.Reverse(l.points)
			}
			lines = append(lines, l)
		}
		ix, matched := newIndex(lines), 0
		for range 1000 {
			s := ix.segments[r.IntN(len(ix.segments))]
			p := near(s.to, s.reach)
			got, ok := ix.nearest(p, new([]candidate))
			if want, wantOK := searchEverySegment(ix, p); got != want || ok != wantOK {
				t.Fatalf("seed %d: %v is on road %d, %t, want %d, %t", seed, p, got, ok, want, wantOK)
			}
			if ok {
				matched++
			}
		}
		if matched < 300 || matched == 1000 {
			t.Errorf("seed %d: %d of 1000 points are on a road, want many but not all", seed, matched)
		}
	}
}

func TestOddSpeedsFollowTheFormula(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var road speeds
	odd := 0
	for range 5000 {
		v, n := 30+r.Int64N([]int64{10, 10, 10, 10, 10, 9000}[r.IntN(6)]), int64(road.kept.Len())
		var sum, spread int64
		for i := range road.kept.Len() {
			sum += road.kept.At(i)
		}
		for i := range road.kept.Len() {
			spread += (road.kept.At(i) - sum/n) * (road.kept.At(i) - sum/n)
		}
		off := v - (sum+v)/(n+1)
		want := n >= 2 && n*off*off > 4*(spread+(v-sum/n)*(v-sum/n))
		if road.isOdd(v) != want {
			t.Fatalf("%d after %+v: want odd to be %t", v, road, want)
		} else if want {
			odd++
		}
		road.add(v, 12, 2)
	}
	if odd < 100 {
		t.Errorf("only %d speeds were odd", odd)
	}
}
