package linearroad

import (
	"math"
	"testing"

	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

func about(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.15*want {
		t.Errorf("%s: %v, want %v within 15%%", what, got, want)
	}
}

// trip follows a vehicle through the reports of the simulation.
type trip struct {
	last  record.RoadEvent
	known bool
}

// follow reports whether the report can come next.
func (v *trip) follow(e *record.RoadEvent) bool {
	last, known := v.last, v.known
	v.last, v.known = *e, true
	if e.Seg != e.Pos/segmentFeet || e.Pos < 0 || e.Seg >= segments {
		return false
	}
	if !known || last.Lane == exitLane {
		return e.Lane == 0 && e.Speed == entrySpeed && (!known || e.Timestamp-last.Timestamp >= 1000*restLasts)
	}
	moved := (e.Pos - last.Pos) * (1 - 2*e.Dir)
	asFarAsItsSpeed := moved == e.Speed*feetPerMPH || (e.Speed == 0 || e.Lane == exitLane) && e.Seg == last.Seg && moved >= 0
	return e.Timestamp-last.Timestamp == 1000*reportEvery && e.Dir == last.Dir && e.Lane > 0 && asFarAsItsSpeed
}

func TestThreeHoursOfTrafficHaveThePapersShape(t *testing.T) {
	x := &expressway{number: 2, total: 3, rand: generator.Sequence(1, 2)}
	trips := make([]trip, runLasts*tripsASecond)
	var events []record.RoadEvent
	var counts [record.TravelTimeQuery + 1]float64
	var crashed, notified, reused float64
	for second := range int64(runLasts) {
		events = x.simulate(second, events[:0])
		for i := range events {
			e := &events[i]
			if counts[e.Type]++; e.Type != record.PositionReport {
				continue
			}
			v := &trips[e.VID/3]
			before := *v
			if !v.follow(e) || e.VID%3 != 2 {
				t.Fatalf("%+v follows %+v", *e, before.last)
			}
			switch {
			case e.Speed == 0 && before.last.Speed > 0:
				crashed++
			case e.Lane == 0 && before.known:
				reused++
				fallthrough
			case e.Lane == 0 || e.Seg != before.last.Seg:
				notified++
			}
		}
	}
	about(t, "reports", counts[record.PositionReport], 12e6)
	about(t, "events in the last second", float64(len(events)), 1750)
	about(t, "balance queries", counts[record.BalanceQuery], 60e3)
	about(t, "expenditure queries", counts[record.ExpenditureQuery], 12e3)
	about(t, "travel-time queries", counts[record.TravelTimeQuery], 48e3)
	about(t, "entries into a segment", notified, 2e6)
	about(t, "vehicles in accidents", crashed, 18)
	about(t, "trips that reuse a vehicle", reused, 10_800)
	if events = x.simulate(runLasts, events[:0]); len(events) > 2*tripsASecond || events[0].VID != 2 || events[0].Timestamp != 1000*runLasts {
		t.Errorf("after three hours come %d events, the first %+v, want an empty road and the first id", len(events), events[0])
	}
}
