// Package trafficmonitoring answers: how fast is the traffic on each road?
//
// It matches each GPS position of a vehicle, a fix, to a road, and keeps the
// mean of each road's latest speeds. Where fixes have no speed, it first
// derives one from the vehicle's movement.
//
//	spout [-vehicle_id-> speedEstimatorBolt] -> mapMatcherBolt -road_id-> speedCalculatorBolt -> sink
package trafficmonitoring

import (
	"github.com/paulmach/orb"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	roadsPath = config.Path("map_matcher.shapefile", "the roads: a `.shp` file, or else GeoJSON; the grid if unset")
	gridSize  = config.Int("map_matcher.grid", 50, config.Between(2, 1000), "crossings on a side of the grid")
	idKey     = config.Text("road.feature.id_key", "osm_id", "the attribute that holds a road's id")
	widthKey  = config.Text("road.feature.width_key", "", "the attribute that holds a road's width in m, which is otherwise 5")

	south = config.Float("map_matcher.lat.min", -90, config.AnyNumber, "fixes further south are left out")
	north = config.Float("map_matcher.lat.max", 90, config.AnyNumber, "fixes further north are left out")
	west  = config.Float("map_matcher.lon.min", -180, config.AnyNumber, "fixes further west are left out")
	east  = config.Float("map_matcher.lon.max", 180, config.AnyNumber, "fixes further east are left out")

	speedSource = config.Choice("speed.source", []string{"reported", "derived"}, "which speed is used; `derived` by default with `DublinBusTraceParser`")
	maxGap      = config.Int("speed_estimator.max_gap", 120, config.Between(1, 1e15), "the most seconds between two fixes that give a speed")
	window      = config.Int("speed_calculator.window", 30, config.Between(1, 1e9), "speeds kept for a road")
	maxRejects  = config.Int("speed_calculator.max_rejects", 5, config.From(0), "odd speeds in a row that restart a road, 0 for never")
)

func init() {
	topology.Register(topology.App{
		Name:     "traffic-monitoring",
		Prefix:   "tm",
		Summary:  "matches vehicles' GPS positions to roads, and keeps each road's average speed",
		Settings: []config.Declared{roadsPath, gridSize, idKey, widthKey, south, north, west, east, speedSource, maxGap, window, maxRejects},
		Wire:     wire,
	})
}

// Matched is a fix on a road.
type Matched struct {
	record.Fix
	RoadID int64 `json:"road_id"`
}

// Speed is the mean of a road's kept speeds, in km/h, after the fix of the given time.
type Speed struct {
	Timestamp    int64 `json:"timestamp"`
	RoadID       int64 `json:"road_id"`
	AverageSpeed int64 `json:"average_speed"`
	Count        int64 `json:"count"`
}

var (
	input      = spout.Spec{Parser: "BeijingTaxiTraceParser", Generator: "TaxiTraceGenerator"}
	estimator  = topology.Component{Name: "speedEstimatorBolt", Threads: "speed_estimator", Ordered: true}
	matcher    = topology.Component{Name: "mapMatcherBolt", Threads: "map_matcher"}
	calculator = topology.Component{Name: "speedCalculatorBolt", Threads: "speed_calculator", Ordered: true}

	byVehicle = topology.Field[record.Fix, string]("vehicle_id")
	byRoad    = topology.Field[Matched, int64]("road_id")
)

func wire(t *topology.Topology) {
	cfg := t.Config
	estimator.Tasks(t) // its threads key is known even where it is not in the graph

	fixes := spout.From[record.Fix](t, input)
	if derivesSpeeds(t) {
		fixes = topology.Bolt(estimator, topology.Fields(fixes, byVehicle, estimate(1000*int64(maxGap.Get(cfg)))))
	}
	matched := topology.Bolt(matcher, topology.Shuffle(fixes, match(newIndex(roadsOf(cfg)), boxOf(cfg))))
	speeds := topology.Bolt(calculator, topology.Fields(matched, byRoad, calculate(window.Get(cfg), maxRejects.Get(cfg))))
	sink.To(sink.Spec{}, speeds)
}

func derivesSpeeds(t *topology.Topology) bool {
	source, set := speedSource.Lookup(t.Config)
	if !set && input.UsesParser(t, parser.DublinBusTrace) {
		source = speedSource.Settle(t.Config, "derived")
	}
	return source == "derived"
}

func boxOf(cfg config.Scope) orb.Bound {
	return orb.Bound{Min: orb.Point{west.Get(cfg), south.Get(cfg)}, Max: orb.Point{east.Get(cfg), north.Get(cfg)}}
}

// sighting is a vehicle's latest fix.
type sighting struct {
	at   orb.Point
	time record.Time
	seen bool
}

// tooFast is the speed from which a fix is taken to be wrong, in km/h.
const tooFast = 10000

// estimate replaces a fix's speed by the vehicle's since its latest fix, or by 0 if that is over maxGap ms ago.
func estimate(maxGap int64) func(*record.Fix, *sighting, *topology.Out[record.Fix]) {
	return func(f *record.Fix, latest *sighting, out *topology.Out[record.Fix]) {
		fix, here, elapsed := *f, orb.Point{f.Lon, f.Lat}, int64(f.Timestamp-latest.time)
		if fix.Speed = 0; latest.seen && elapsed > 0 && elapsed <= maxGap {
			if speed := viewFrom(here).distance(latest.at) * 3600 / float64(elapsed); speed < tooFast {
				fix.Speed = int64(speed)
			}
		}
		if !latest.seen || elapsed > 0 {
			*latest = sighting{at: here, time: f.Timestamp, seen: true}
		}
		out.Emit(fix)
	}
}

var (
	standing = &topology.Tally{Name: "fixes left out for a speed of 0 or less"}
	outside  = &topology.Tally{Name: "fixes left out for being outside the box"}
	offRoad  = &topology.Tally{Name: "fixes left out for want of a road in reach"}
)

func match(roads *index, box orb.Bound) func(*record.Fix, *topology.Out[Matched]) {
	return func(f *record.Fix, out *topology.Out[Matched]) {
		if here := (orb.Point{f.Lon, f.Lat}); f.Speed <= 0 {
			out.Count(standing)
		} else if !box.Contains(here) {
			out.Count(outside)
		} else if road, ok := roads.nearest(here, topology.Scratch[[]candidate](out.Context)); ok {
			out.Emit(Matched{Fix: *f, RoadID: road})
		} else {
			out.Count(offRoad)
		}
	}
}

func calculate(window, maxRejects int) func(*Matched, *speeds, *topology.Out[Speed]) {
	return func(m *Matched, road *speeds, out *topology.Out[Speed]) {
		road.add(m.Speed, window, maxRejects)
		n := int64(road.kept.Len())
		out.Emit(Speed{Timestamp: int64(m.Timestamp), RoadID: m.RoadID, AverageSpeed: road.sum / n, Count: n})
	}
}
