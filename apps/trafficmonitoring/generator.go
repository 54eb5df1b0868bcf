package trafficmonitoring

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/paulmach/orb"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

var vehicles = config.Int("generator.vehicles", 1000, config.Between(1, generator.MaxKeys), "the number of vehicles")

func init() {
	generator.Register(config.Part{
		Name:     "TaxiTraceGenerator",
		Summary:  "rounds of noisy fixes of vehicles that drive along the roads in use, with jams; 1,000,000 of them as a rule",
		Settings: []config.Declared{vehicles, generator.EvenSkew},
	}, newTraces)
}

const (
	roundLasts = 10_000  // ms
	jamLasts   = 600_000 // ms
	noise      = 4       // m
)

func newTraces(cfg config.Scope) generator.Generator[record.Fix] {
	c, n := city{roads: roadsOf(cfg), seed: generator.Fixed(cfg).Uint64()}, vehicles.Get(cfg)
	return generator.Generator[record.Fix]{UsualCount: 1_000_000, MaxTasks: n, Start: func(task generator.Task) func(*record.Fix) bool {
		var fleet []taxi // the task's share
		for i := task.Index; i < n; i += task.Tasks {
			fleet = append(fleet, taxi{id: strconv.Itoa(i + 1)})
			fleet[len(fleet)-1].enter(c.roads, task.Rand)
		}
		keys := generator.NewKeys(cfg, len(fleet))
		turn, now := 0, time.Date(2009, 1, 6, 0, 0, 0, 0, time.UTC).UnixMilli()
		return func(f *record.Fix) bool {
			t := &fleet[keys.Turn(task.Rand, turn)]
			t.drive(c.speed(t.road, now)*roundLasts/3600, c.roads, task.Rand)
			at := t.position(task.Rand)
			*f = record.Fix{VehicleID: t.id, Timestamp: record.Time(now), Speed: reported(c.speed(t.road, now), task.Rand), Lat: at.Lat(), Lon: at.Lon()}
			if turn++; turn == len(fleet) {
				turn, now = 0, now+roundLasts
			}
			return true
		}
	}}
}

// city gives roads their speeds by hashing, so all tasks agree on them without sharing state.
type city struct {
	roads roads
	seed  uint64
}

// speed returns a road's own 30 to 80 km/h, or a quarter of that in the one period in 20 that has a jam.
func (c city) speed(road, now int64) float64 {
	draws := bolt.SplitMix64(bolt.Mix(c.seed + uint64(road)))
	speed := 30 + float64(50*draws.Unit())
	if draws += bolt.SplitMix64(now / jamLasts); draws.Below(20) == 0 {
		return speed / 4
	}
	return speed
}

// taxi is a vehicle some way along the first segment of what is left of its line.
type taxi struct {
	id            string
	road          int64
	ahead         orb.LineString
	cos           float64 // of the latitude
	along, length float64 // m
}

func (t *taxi) enter(lines roads, r *rand.Rand) {
	l := &lines[r.IntN(len(lines))]
	t.road = l.id
	t.follow(l.points)
}

func (t *taxi) follow(points orb.LineString) {
	v := viewFrom(points[0])
	t.ahead, t.cos, t.length = points, v.cos, v.distance(points[1])
}

// drive starts on at most one new line, since all might have no length.
func (t *taxi) drive(metres float64, lines roads, r *rand.Rand) {
	t.along += metres
	for entered := false; t.along > t.length; {
		switch t.along -= t.length; {
		case len(t.ahead) > 2:
			t.follow(t.ahead[1:])
		case entered:
			t.along = t.length
		default:
			t.enter(lines, r)
			entered = true
		}
	}
}

// position returns the taxi's place with a receiver's noise, to six decimals.
func (t *taxi) position(r *rand.Rand) orb.Point {
	share := t.along / max(t.length, math.SmallestNonzeroFloat64)
	blur := func(axis int, metresInOne, limit float64) float64 {
		from, to := t.ahead[0][axis], t.ahead[1][axis]
		degrees := from + float64(share*(to-from)) + noise*r.NormFloat64()/metresInOne
		return math.RoundToEven(min(max(degrees, -limit), limit)*1e6) / 1e6
	}
	return orb.Point{blur(0, metresPerDegree*t.cos, 180), blur(1, metresPerDegree, 90)}
}

// reported returns what a meter shows: now and then 0 or three times too much, and otherwise about the speed.
func reported(speed float64, r *rand.Rand) int64 {
	switch draw := r.IntN(100); {
	case draw < 10:
		return 0
	case draw == 10:
		return int64(3 * speed)
	}
	return int64(speed * (1 + float64(0.1*r.NormFloat64())))
}
