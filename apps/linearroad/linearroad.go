// Package linearroad answers: what does each vehicle pay, and which must be warned of an accident?
//
// It is the Linear Road benchmark of Arasu et al. (VLDB 2004). Vehicles on L
// expressways report their position every 30 s. Tolls follow the congestion of
// the last minutes, and drivers ask for their balance and their past tolls.
//
//	spout -> dispatcherBolt -> vehicleBolt -------------------> tollBolt -> toll, accident
//	                           vehicleBolt -> accidentBolt ---> tollBolt
//	         dispatcherBolt -> segmentBolt -------------------> tollBolt -> accountBolt -> assessment
//	         dispatcherBolt ----------------------------------------------> accountBolt -> balance
//	         dispatcherBolt -> historyBolt -> expenditure
//
// A thousand expressways have some 50 million vehicles under way and twice as
// many accounts, so what is kept for each is a few bytes with no pointer.
package linearroad

import (
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	freeCars    = config.Int("toll.free_cars", 50, config.From(0), "a segment with no more cars in a minute is free")
	freeSpeed   = config.Int("toll.free_speed", 40, config.From(0), "a segment with this average speed or more is free, in mph")
	historyPath = config.Path("history.path", "the file of past tolls; they are made up if unset")
)

func init() {
	topology.Register(topology.App{
		Name:     "linear-road",
		Prefix:   "lr",
		Summary:  "the Linear Road benchmark: sets and charges tolls, warns of accidents and answers queries",
		Settings: []config.Declared{freeCars, freeSpeed, historyPath},
		Wire:     wire,
		Rating: &topology.Rating{
			Name: "L", SizeKey: "generator.expressways", Largest: mostExpressways, PeakRate: 1750,
			Seconds: runLasts, SecondsKey: "generator.seconds", PeakSeconds: 10 * 60,
			Fixed: []string{"toll.free_cars", "toll.free_speed"},
		},
	})
}

// Segment is one mile of an expressway, in one direction.
type Segment struct {
	XWay int32 `json:"xway"`
	Dir  uint8 `json:"dir"`
	Seg  uint8 `json:"seg"`
}

// Report is a vehicle's position. One that is out of order is left out, so its
// time is its stream time. In all tuples, time is in seconds.
type Report struct {
	VID  int32 `json:"vid"`
	Pos  int32 `json:"pos"`
	Time int64 `json:"time"`
	Segment
	Lane  uint8 `json:"lane"`
	Speed uint8 `json:"spd"`
}

// Query asks for a vehicle's balance, or for what it spent on one day and expressway.
type Query struct {
	Time int64 `json:"time"`
	VID  int32 `json:"vid"`
	QID  int32 `json:"qid"`
	XWay int32 `json:"xway"`
	Day  int32 `json:"day"`
}

// Crossing is a vehicle's first report from a segment.
type Crossing struct {
	Report
	StartsTrip bool `json:"starts_trip"`
}

// Statistics are a segment's traffic in a minute.
type Statistics struct {
	Segment
	Minute int64 `json:"minute"`
	Cars   int64 `json:"cars"`
	Mean   int64 `json:"mean"` // of the cars' mean speeds, in millionths of a mph
}

// Accident says that two vehicles stood at one spot of a segment in a minute.
type Accident struct {
	Segment
	Minute int64 `json:"minute"`
}

// Quote is what a vehicle will pay once it drives on into another segment.
type Quote struct {
	VID        int32 `json:"vid"`
	StartsTrip bool  `json:"starts_trip"`
	Time       int64 `json:"time"`
	Toll       int64 `json:"toll"`
}

// Notification tells a vehicle the toll of the segment that it has entered, and the average speed there.
type Notification struct {
	VID  int32 `json:"vid"`
	Time int64 `json:"time"`
	LAV  int64 `json:"lav"`
	Toll int64 `json:"toll"`
}

// Alert warns a vehicle of an accident in a segment.
type Alert struct {
	VID  int32 `json:"vid"`
	Time int64 `json:"time"`
	Segment
}

// Assessment is a toll that was charged.
type Assessment struct {
	VID  int32 `json:"vid"`
	Time int64 `json:"time"`
	Toll int64 `json:"toll"`
}

// Balance is the sum of a vehicle's assessments, as it stood at the query's stream time.
type Balance struct {
	Time       int64 `json:"time"`
	QID        int32 `json:"qid"`
	ResultTime int64 `json:"result_time"`
	Balance    int64 `json:"balance"`
}

// Expenditure is what a vehicle spent on a past day.
type Expenditure struct {
	Time        int64 `json:"time"`
	QID         int32 `json:"qid"`
	Expenditure int64 `json:"expenditure"`
}

var (
	input        = spout.Spec{Parser: "LinearRoadParser", Generator: "LinearRoadGenerator"}
	dispatcher   = topology.Component{Name: "dispatcherBolt", Threads: "dispatcher"}
	vehicleBolt  = topology.Component{Name: "vehicleBolt", Threads: "vehicle", Ordered: true}
	segmentBolt  = topology.Component{Name: "segmentBolt", Threads: "segment", Ordered: true}
	accidentBolt = topology.Component{Name: "accidentBolt", Threads: "accident", Ordered: true}
	tollBolt     = topology.Component{Name: "tollBolt", Threads: "toll", Ordered: true}
	accountBolt  = topology.Component{Name: "accountBolt", Threads: "account", Ordered: true}
	historyBolt  = topology.Component{Name: "historyBolt", Threads: "history"}

	byReporter   = topology.Field[Report, int32]("vid")
	byPayer      = topology.Field[Quote, int32]("vid")
	byAsker      = topology.Field[Query, int32]("vid")
	bySegment    = topology.By("xway, dir, seg", func(r *Report) segmentKey { return r.key() })
	byRoad       = topology.By("xway, dir", func(r *Report) topology.Group { return r.carriageway() })
	bySpot       = topology.By("xway, dir, lane, seg, pos", func(r *Report) spotKey { return spotKey{r.key(), r.Lane, r.Pos} })
	byCrossing   = topology.By("xway, dir", func(c *Crossing) topology.Group { return c.carriageway() })
	byStatistics = topology.By("xway, dir", func(s *Statistics) topology.Group { return s.carriageway() })
	byAccident   = topology.By("xway, dir", func(a *Accident) topology.Group { return a.carriageway() })
)

// streams are the bolts' further streams. Its methods are the handlers that emit them.
type streams struct {
	balanceQueries, expenditureQueries *topology.Stream[Query]
	stops                              *topology.Stream[Report]
	alerts                             *topology.Stream[Alert]
	notifications                      *topology.Stream[Notification]
	balances                           *topology.Stream[Balance]
}

func wire(t *topology.Topology) {
	s := &streams{
		balanceQueries: topology.Named[Query]("balance queries"), expenditureQueries: topology.Named[Query]("expenditure queries"),
		stops: topology.Named[Report]("stops"), alerts: topology.Named[Alert]("alerts"),
		notifications: topology.Named[Notification]("notifications"), balances: topology.Named[Balance]("balances"),
	}
	prices := tariff{freeCars: int64(freeCars.Get(t.Config)), freeSpeed: int64(freeSpeed.Get(t.Config))}

	events := spout.From[record.RoadEvent](t, input)
	reports := topology.Bolt(dispatcher, topology.Shuffle(events, s.dispatch).Emits(s.balanceQueries, s.expenditureQueries)).As("reports")
	crossings := topology.Bolt(vehicleBolt, topology.Packed(reports, byReporter, s.track).Emits(s.stops), topology.Sweep[vehicle, Crossing](1000*sweepEvery, (*vehicle).isGone)).As("crossings")
	statistics := topology.Bolt(segmentBolt, topology.Fields(reports, topology.Within(bySegment, byRoad), gather), topology.OnTimer(summarise)).As("statistics")
	accidents := topology.Bolt(accidentBolt, topology.Fields(s.stops, bySpot, detect), topology.OnTimer(forgetSpot)).As("accidents")
	quotes := topology.Bolt(tollBolt, topology.Fields(crossings, byCrossing, s.quote(prices)).Emits(s.notifications, s.alerts),
		topology.Fields(statistics, byStatistics, noteStatistics), topology.Fields(accidents, byAccident, noteAccident), topology.OnTimer(forgetCarriageway)).As("quotes")
	assessments := topology.Bolt(accountBolt, topology.Packed(quotes, byPayer, charge), topology.Packed(s.balanceQueries, byAsker, s.tellBalance).Emits(s.balances)).As("assessments")
	expenditures := topology.Bolt(historyBolt, topology.Fields(s.expenditureQueries, byAsker, tellExpenditure(historyOf(t))))

	sink.To(named("toll", 5*time.Second), s.notifications)
	sink.To(named("accident", 5*time.Second), s.alerts)
	sink.To(named("assessment", 0), assessments)
	sink.To(named("balance", 5*time.Second), s.balances)
	sink.To(named("expenditure", 10*time.Second), expenditures)
}

func named(name string, deadline time.Duration) sink.Spec {
	return sink.Spec{Name: name, Key: name, Deadline: deadline}
}

var (
	lateReports       = &topology.Tally{Name: "reports left out for being out of order", Advice: "sort the input by time"}
	travelTimeQueries = &topology.Tally{Name: "travel-time queries, which get no answer"}
)

func (s *streams) dispatch(e *record.RoadEvent, out *topology.Out[Report]) {
	second := int64(e.Timestamp) / 1000
	switch {
	case e.Type == record.BalanceQuery:
		s.balanceQueries.Emit(out.Context, Query{Time: second, VID: e.VID, QID: e.QID})
	case e.Type == record.ExpenditureQuery:
		s.expenditureQueries.Emit(out.Context, Query{Time: second, VID: e.VID, QID: e.QID, XWay: e.XWay, Day: e.Day})
	case e.Type == record.TravelTimeQuery:
		out.Count(travelTimeQueries)
	case int64(e.Timestamp) < out.Time():
		out.Count(lateReports)
	default:
		r := out.Draft()
		r.VID, r.Pos, r.Time, r.XWay = e.VID, e.Pos, second, e.XWay
		r.Dir, r.Seg, r.Lane, r.Speed = uint8(e.Dir), uint8(e.Seg), uint8(e.Lane), uint8(e.Speed)
		out.Send()
	}
}
