package linearroad

import (
	"slices"

	"github.com/millrace-bench/millrace/topology"
)

// This file has the bolts that deal in money: tolls, and then accounts.

const (
	lavMinutes = 5 // over which the speed is averaged
	warnAhead  = 4 // segments
)

// carriageway is what the tolls of an expressway's direction depend on.
type carriageway struct {
	accidents []Accident // from the last minute on
	needed    int64      // until this time, in ms
	// Each segment's congestion is worked out once a minute, and so a crossing reads a tenth of the memory.
	current      [segments]struct{ lav, cars int32 }
	currentUntil int64                         // the minute after that for which it holds
	traffic      [segments][lavMinutes]traffic // by minute mod lavMinutes
}

// traffic is a segment's Statistics for a minute. With no cars it stands for none.
type traffic struct {
	minute     int64
	cars, mean int32
}

func noteStatistics(s *Statistics, c *carriageway, out *topology.Out[Quote]) {
	c.traffic[s.Seg][s.Minute%lavMinutes] = traffic{minute: s.Minute, cars: int32(s.Cars), mean: int32(s.Mean)}
	c.keepThrough(s.Minute+lavMinutes, out.Context)
}

func noteAccident(a *Accident, c *carriageway, out *topology.Out[Quote]) {
	if !slices.Contains(c.accidents, *a) {
		c.accidents = append(c.accidents, *a)
	}
	c.keepThrough(a.Minute+1, out.Context)
}

// keepThrough keeps the carriageway to the end of a minute, and drops the accidents that no crossing can need.
func (c *carriageway) keepThrough(minute int64, ctx *topology.Context) {
	c.accidents = slices.DeleteFunc(c.accidents, func(a Accident) bool { return a.Minute < ctx.Time()/60_000-1 })
	c.needed = max(c.needed, (minute+1)*60_000)
	ctx.SetTimer(c.needed)
}

func forgetCarriageway(_ topology.Group, c *carriageway, out *topology.Out[Quote]) {
	expire(c.needed, out.Context)
}

// congestion returns the segment's average speed over the five minutes before
// this one, in whole mph, and its cars in the last of them.
func (c *carriageway) congestion(seg int, minute int64) (lav, cars int64) {
	var sum, minutes int64
	for _, t := range &c.traffic[seg] {
		if t.cars > 0 && t.minute >= minute-lavMinutes {
			sum, minutes = sum+int64(t.mean), minutes+1
		}
		if t.minute == minute-1 {
			cars = max(cars, int64(t.cars))
		}
	}
	return sum / (million * max(minutes, 1)), cars
}

// workOut brings current up to a minute. The statistics of all earlier ones came before its first record.
func (c *carriageway) workOut(minute int64) {
	if minute < c.currentUntil {
		return
	}
	for seg := range c.current {
		lav, cars := c.congestion(seg, minute)
		c.current[seg].lav, c.current[seg].cars = int32(lav), int32(cars)
	}
	c.currentUntil = minute + 1
}

// accidentAhead returns the nearest segment with an accident in the given minute: this one, or one of the next four.
func (c *carriageway) accidentAhead(from Segment, minute int64) (at Segment, found bool) {
	nearest := warnAhead + 1
	for _, a := range c.accidents {
		if ahead := (int(a.Seg) - int(from.Seg)) * (1 - 2*int(from.Dir)); a.Minute == minute && ahead >= 0 && ahead < nearest {
			at, nearest = a.Segment, ahead
		}
	}
	return at, nearest <= warnAhead
}

// tariff has the limits of congestion.
type tariff struct{ freeCars, freeSpeed int64 }

func (t tariff) toll(lav, cars int64) int64 {
	if lav >= t.freeSpeed || cars <= t.freeCars {
		return 0
	}
	return 2 * (cars - t.freeCars) * (cars - t.freeCars)
}

func (s *streams) quote(prices tariff) func(*Crossing, *carriageway, *topology.Out[Quote]) {
	return func(x *Crossing, c *carriageway, out *topology.Out[Quote]) {
		var toll int64
		if minute := x.Time / 60; x.Lane != exitLane {
			c.workOut(minute)
			lav, cars := int64(c.current[x.Seg].lav), int64(c.current[x.Seg].cars)
			if at, found := c.accidentAhead(x.Segment, minute-1); found {
				s.alerts.Emit(out.Context, Alert{VID: x.VID, Time: x.Time, Segment: at})
			} else {
				toll = prices.toll(lav, cars)
			}
			s.notifications.Emit(out.Context, Notification{VID: x.VID, Time: x.Time, LAV: lav, Toll: toll})
		}
		out.Emit(Quote{VID: x.VID, StartsTrip: x.StartsTrip, Time: x.Time, Toll: toll})
	}
}

// account is kept only while it is not all 0.
type account struct{ balance, quote int64 }

// charge has a segment paid for on driving into another, so the one where a trip ends is free.
func charge(q *Quote, a *account, out *topology.Out[Assessment]) {
	if !q.StartsTrip && a.quote > 0 {
		a.balance += a.quote
		out.Emit(Assessment{VID: q.VID, Time: q.Time, Toll: a.quote})
	}
	if a.quote = q.Toll; *a == (account{}) {
		out.Drop()
	}
}

func (s *streams) tellBalance(q *Query, a *account, out *topology.Out[Assessment]) {
	s.balances.Emit(out.Context, Balance{Time: q.Time, QID: q.QID, ResultTime: out.Time() / 1000, Balance: a.balance})
	if *a == (account{}) {
		out.Drop()
	}
}
