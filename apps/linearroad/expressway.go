package linearroad

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/record"
)

const (
	segmentFeet = 5280
	feetPerMPH  = 44 // in the 30 s between two reports

	tripsASecond = 10
	entrySpeed   = 30 // mph
	exitSpeed    = 10 // mph

	// Seconds.
	runLasts      = 3 * 60 * 60 // then the road is emptied
	accidentEvery = 20 * 60
	restLasts     = 2 * 60 // between two trips of a vehicle
)

// expressway simulates the traffic of one road.
type expressway struct {
	number, total int32
	rand          *rand.Rand
	draws         bolt.SplitMix64 // one for each report, where a call of rand would take a third of the time
	queries       int32           // so far
	run
}

// run is the three hours under way. Its times are seconds from its start.
type run struct {
	now      int16
	cohorts  [reportEvery][]car // by the second in which they report
	places   [2][segments]place // by direction
	vehicles int32              // ids given out
	parked   []parked           // those that have left, in that order
	crashAt  int16              // the next accident is due from then
}

type place struct {
	cars      int32
	slowUntil int16 // for an accident
}

type car struct {
	id, pos         int32
	standsUntil     int16
	pace            uint8 // the driver's own factor, in hundredths
	dir, lane, exit uint8
}

type parked struct {
	id    int32
	since int16
}

func (c *car) seg() int32 { return int32(uint32(c.pos) / segmentFeet) }

func (r *run) placeOf(c *car) *place { return &r.places[c.dir][c.seg()] }

// simulate appends the events of a second, of which there is at least one.
func (x *expressway) simulate(second int64, events []record.RoadEvent) []record.RoadEvent {
	if x.now = int16(second % runLasts); x.now == 0 {
		x.run, x.draws = run{}, bolt.SplitMix64(x.rand.Uint64())
	}
	if x.now%accidentEvery == 0 {
		x.crashAt = x.now + int16(x.rand.IntN(accidentEvery))
	}
	if x.now >= x.crashAt && x.crash() {
		x.crashAt = math.MaxInt16
	}
	at, cohort := record.Time(1000*second), x.cohorts[x.now%reportEvery]
	staying := cohort[:0]
	for i := range cohort {
		c, draw := &cohort[i], x.draws.Next()
		if events = x.report(events, at, c, x.drive(c, uint32(draw>>32)), uint32(draw)); c.lane != exitLane {
			staying = append(staying, *c)
		}
	}
	for range tripsASecond {
		c := x.enter()
		events, staying = x.report(events, at, &c, entrySpeed, uint32(x.draws.Next())), append(staying, c)
	}
	x.cohorts[x.now%reportEvery] = staying
	return events
}

// enter starts a trip.
func (x *expressway) enter() car {
	c := car{pos: x.rand.Int32N(segments * segmentFeet), pace: uint8(80 + x.rand.IntN(41))}
	exit := int32(-1)
	for exit < 0 || exit >= segments || exit == c.seg() {
		exit = int32(math.Round(50 + float64(20*x.rand.NormFloat64())))
	}
	if c.exit = uint8(exit); exit < c.seg() {
		c.dir = 1
	}
	if x.rand.IntN(10) == 0 && len(x.parked) > 0 && x.now-x.parked[0].since >= restLasts {
		c.id, x.parked = x.parked[0].id, x.parked[1:]
	} else {
		c.id, x.vehicles = x.vehicles*x.total+x.number, x.vehicles+1
	}
	x.placeOf(&c).cars++
	return c
}

// drive takes a car through 30 s, and returns its speed. That is too low to skip a segment.
func (x *expressway) drive(c *car, draw uint32) (speed int32) {
	if x.now < c.standsUntil {
		return 0
	}
	from, forward := x.placeOf(c), 1-2*int32(c.dir)
	if seg := c.seg(); seg == int32(c.exit) {
		c.lane, c.pos = exitLane, min(max(c.pos+forward*exitSpeed*feetPerMPH, seg*segmentFeet), (seg+1)*segmentFeet-1)
		from.cars--
		x.parked = append(x.parked, parked{id: c.id, since: x.now})
		return exitSpeed
	}
	if speed = (min(max(2000/from.cars, 18), 70)*int32(c.pace) + 50) / 100; x.now < from.slowUntil {
		speed /= 2
	}
	c.lane, c.pos = uint8(1+below(3, draw)), c.pos+forward*speed*feetPerMPH
	from.cars--
	x.placeOf(c).cars++
	return speed
}

// report appends a car's report, and one time in 100 a query.
// It fills the event in where it lies: a literal is built aside and then copied, which stalls the processor.
func (x *expressway) report(events []record.RoadEvent, at record.Time, c *car, speed int32, draw uint32) []record.RoadEvent {
	events = slices.Grow(events, 1)[:len(events)+1]
	e := &events[len(events)-1]
	e.Type, e.Timestamp, e.VID, e.Speed, e.XWay = record.PositionReport, at, c.id, speed, x.number
	e.Lane, e.Dir, e.Seg, e.Pos, e.QID, e.Day = int32(c.lane), int32(c.dir), c.seg(), c.pos, -1, -1
	if kind := below(1000, draw); kind < 10 {
		events = append(events, x.query(at, c.id, kind))
	}
	return events
}

// below turns 32 random bits into a number from 0 to n − 1.
func below(n uint64, draw uint32) int { return int(n * uint64(draw) >> 32) }

// query takes a draw from 0 to 9.
func (x *expressway) query(at record.Time, vid int32, draw int) record.RoadEvent {
	q := record.RoadEvent{
		Type: record.TravelTimeQuery, Timestamp: at, VID: vid,
		Speed: -1, XWay: -1, Lane: -1, Dir: -1, Seg: -1, Pos: -1, QID: x.queries*x.total + x.number, Day: -1,
	}
	x.queries = (x.queries + 1) % (math.MaxInt32 / x.total) // ids start again before they outgrow 32 bits
	if draw < 5 {
		q.Type = record.BalanceQuery
	} else if draw == 5 {
		q.Type, q.XWay, q.Day = record.ExpenditureQuery, x.number, 1+x.rand.Int32N(historyDays)
	}
	return q
}

// crash makes two cars of one segment stand at one spot for 10 to 20 minutes, if any segment has two that move.
func (x *expressway) crash() bool {
	var moving [2 * segments][]*car // the first two of each
	for _, cohort := range x.cohorts {
		for i := range cohort {
			c := &cohort[i]
			if pair := &moving[int32(c.dir)*segments+c.seg()]; len(*pair) < 2 && x.now >= c.standsUntil {
				*pair = append(*pair, c)
			}
		}
	}
	pairs := slices.DeleteFunc(moving[:], func(pair []*car) bool { return len(pair) < 2 })
	if len(pairs) == 0 {
		return false
	}
	pair, lane, until := pairs[x.rand.IntN(len(pairs))], uint8(1+x.rand.IntN(3)), x.now+int16(600+x.rand.IntN(601))
	pos := max(pair[0].pos, pair[1].pos) // the one behind runs into the other
	if pair[0].dir == 1 {
		pos = min(pair[0].pos, pair[1].pos)
	}
	for _, c := range pair {
		c.pos, c.lane, c.standsUntil = pos, lane, until
	}
	scene := x.placeOf(pair[0])
	scene.slowUntil = max(scene.slowUntil, until)
	return true
}
