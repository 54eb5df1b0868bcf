package linearroad

import (
	"slices"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/topology"
)

// This file has the bolts that watch the traffic: its vehicles, its segments and its accidents.

const (
	segments = 100
	exitLane = 4

	reportEvery = 30  // s
	tripGap     = 60  // s; a longer silence ends a trip
	stopReports = 4   // in a row from one spot
	sweepEvery  = 180 // s between two searches for vehicles that have fallen silent
)

// segmentKey is a Segment as one number, which is quicker to look up.
type segmentKey int64

func (s *Segment) key() segmentKey { return segmentKey(s.carriageway())<<7 | segmentKey(s.Seg) }

// carriageway numbers an expressway's direction.
func (s *Segment) carriageway() topology.Group {
	return 2*topology.Group(s.XWay) + topology.Group(s.Dir)
}

// vehicle is the last report of a trip. It is dropped when the trip ends.
type vehicle struct {
	xway, pos int32
	dirAndSeg uint8 // the low byte of its segmentKey
	lane      uint8
	second    uint8 // the low byte of its time, which is enough for an age of up to tripGap + sweepEvery
	repeats   uint8 // reports in a row from this spot, up to stopReports; 0 before the first
}

// isGone reports whether the trip has ended in silence by now, in ms.
func (v *vehicle) isGone(now int64) bool { return uint8(now/1000)-v.second > tripGap }

func (s *streams) track(r *Report, last *vehicle, out *topology.Out[Crossing]) {
	dirAndSeg, repeats := r.Dir<<7|r.Seg, uint8(1)
	starts := last.repeats == 0 || last.xway != r.XWay || last.dirAndSeg>>7 != r.Dir || uint8(r.Time)-last.second > tripGap
	if starts || last.dirAndSeg != dirAndSeg {
		out.Emit(Crossing{Report: *r, StartsTrip: starts})
	} else if last.pos == r.Pos && last.lane == r.Lane {
		repeats = min(last.repeats+1, stopReports)
	}
	if r.Lane == exitLane {
		out.Drop()
	} else if repeats == stopReports && r.Lane > 0 {
		s.stops.Emit(out.Context, *r)
	}
	last.xway, last.pos, last.dirAndSeg, last.lane, last.second, last.repeats = r.XWay, r.Pos, dirAndSeg, r.Lane, uint8(r.Time), repeats
}

// sample is one of a carriageway's reports in this minute. They are only listed
// as they come, and sorted out at the minute's end, when that can be done in the
// cache. A list for each segment would cost most reports a cache miss.
type sample struct {
	vid        int32
	seg, speed uint8
}

func gather(r *Report, samples *[]sample, out *topology.Out[Statistics]) {
	if len(*samples) == 0 {
		out.SetTimer(out.NextMultiple(60_000))
	}
	*samples = append(*samples, sample{vid: r.VID, seg: r.Seg, speed: r.Speed})
}

// summarise leaves the list's room for the next minute, and drops it if that has no report.
func summarise(road topology.Group, samples *[]sample, out *topology.Out[Statistics]) {
	if len(*samples) == 0 {
		out.Drop()
		return
	}
	c := topology.Scratch[census](out.Context)
	for _, s := range *samples {
		c.bySegment[s.seg] = append(c.bySegment[s.seg], s)
	}
	for seg, its := range &c.bySegment {
		if c.bySegment[seg] = its[:0]; len(its) > 0 {
			at := Segment{XWay: int32(road / 2), Dir: uint8(road % 2), Seg: uint8(seg)}
			cars, mean := c.take(its)
			out.Emit(Statistics{Segment: at, Minute: out.Time()/60_000 - 1, Cars: cars, Mean: mean})
		}
	}
	*samples = (*samples)[:0]
	out.SetTimer(out.NextMultiple(60_000))
}

// census is working space for sorting samples by segment, and then by vehicle.
type census struct {
	bySegment [segments][]sample
	vehicles  bolt.Distinct[int32]
	speeds    []struct{ sum, reports int64 }
}

const million = 1_000_000

// take returns the number of vehicles, and the mean of their mean speeds. Both means are in millionths, rounded up.
func (c *census) take(samples []sample) (cars, mean int64) {
	c.vehicles.Reset(len(samples))
	c.speeds = slices.Grow(c.speeds[:0], len(samples))[:len(samples)]
	clear(c.speeds)
	for _, s := range samples {
		number, _ := c.vehicles.Number(s.vid, uint64(s.vid))
		c.speeds[number].sum += int64(s.speed)
		c.speeds[number].reports++
	}
	cars = int64(len(c.vehicles.Values))
	for _, v := range c.speeds[:cars] {
		mean += divideUp(million*v.sum, v.reports)
	}
	return cars, divideUp(mean, cars)
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

type spotKey struct {
	segment segmentKey
	lane    uint8
	pos     int32
}

// spot has its latest stop, and the latest by another vehicle than that.
type spot struct{ latest, other stand }

// stand is a vehicle that stands until just before a second.
type stand struct {
	vid   int32
	until int64
}

func detect(stop *Report, s *spot, out *topology.Out[Accident]) {
	if s.latest.vid != stop.VID {
		s.other = s.latest
	}
	s.latest = stand{vid: stop.VID, until: stop.Time + reportEvery}
	out.SetTimer(1000 * s.latest.until)
	if s.other.until > stop.Time {
		for minute := stop.Time / 60; minute <= (s.other.until-1)/60; minute++ {
			out.Emit(Accident{Segment: stop.Segment, Minute: minute})
		}
	}
}

func forgetSpot(_ spotKey, s *spot, out *topology.Out[Accident]) {
	expire(1000*s.latest.until, out.Context)
}

// expire drops the key in hand if the time has come, and otherwise sets its timer for then.
func expire(at int64, c *topology.Context) {
	if c.Time() >= at {
		c.Drop()
	} else {
		c.SetTimer(at)
	}
}
