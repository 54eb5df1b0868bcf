// Package logprocessing answers: how many requests has a web server had in
// each minute, with each status, and from each country and city?
//
// Every request of an access log goes down three branches, and each branch
// emits the running total that the request adds to.
//
//	spout -timestampMinutes-> volumeCounterOneMin -> countSink
//	      -response-> statusCounter -> statusSink
//	      -> geoFinder -country-> geoStats -> geoSink
package logprocessing

import (
	"github.com/millrace-bench/millrace/bolt/geo"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var openMinutes = config.Int("volume_counter.window", 60, config.Between(1, 1<<31-1), "how many minutes stay open for counting")

func init() {
	topology.Register(topology.App{
		Name:     "log-processing",
		Prefix:   "lp",
		Summary:  "counts a web server's requests by minute, by status and by place",
		Settings: append([]config.Declared{openMinutes}, geo.Settings...),
		Wire:     wire,
	})
}

// Volume is the requests so far in the minute that starts at a time, in ms.
type Volume struct {
	Minute int64 `json:"timestampMinutes"`
	Count  int64 `json:"count"`
}

// StatusCount is the requests so far that had an HTTP status.
type StatusCount struct {
	Response int64 `json:"response"`
	Count    int64 `json:"count"`
}

var (
	input         = spout.Spec{Parser: "CommonLogParser", Generator: "AccessLogGenerator"}
	volumeCounter = topology.Component{Name: "volumeCounterOneMin", Threads: "volume_counter", Ordered: true}
	statusCounter = topology.Component{Name: "statusCounter", Threads: "status_counter"}
	geoFinder     = topology.Component{Name: "geoFinder", Threads: "geo_finder"}
	geoStats      = topology.Component{Name: "geoStats", Threads: "geo_stats", Ordered: true}

	byMinute = topology.By("timestampMinutes", minuteOf)
	byStatus = topology.By("response", func(e *record.LogEntry) int64 { return e.Response })

	late = &topology.Tally{
		Name:   "requests too late for their minute's count",
		Advice: "sort the log by time, or raise <prefix>.volume_counter.window",
	}
)

func wire(t *topology.Topology) {
	open := window(openMinutes.Get(t.Config)) * minute

	requests := spout.From[record.LogEntry](t, input)
	volumes := topology.Bolt(volumeCounter, topology.Fields(requests, byMinute, open.count), topology.OnTimer(closeMinute))
	statuses := topology.Bolt(statusCounter, topology.Fields(requests, byStatus, countStatus))
	places := topology.Bolt(geoFinder, topology.Shuffle(requests, geo.Find(t, addressOf)))
	totals := topology.Bolt(geoStats, topology.Fields(places, geo.ByCountry, geo.Count))
	sink.To(sink.Spec{Name: "countSink", Key: "count", OtherKey: "volume"}, volumes)
	sink.To(sink.Spec{Name: "statusSink", Key: "status"}, statuses)
	sink.To(sink.Spec{Name: "geoSink", Key: "country"}, totals)
}

const minute = 60_000 // ms

func minuteOf(e *record.LogEntry) int64 { return int64(e.Timestamp - e.Timestamp%minute) }

// window is how long a minute takes requests, in ms of stream time from its start.
type window int64

func (w window) count(e *record.LogEntry, seen *int64, out *topology.Out[Volume]) {
	start := minuteOf(e)
	closes := start + int64(w)
	if out.Time() >= closes {
		out.Count(late)
		out.Drop()
		return
	}
	if *seen++; *seen == 1 {
		out.SetTimer(closes)
	}
	out.Emit(Volume{Minute: start, Count: *seen})
}

func closeMinute(_ int64, _ *int64, out *topology.Out[Volume]) { out.Drop() }

func countStatus(e *record.LogEntry, seen *int64, out *topology.Out[StatusCount]) {
	*seen++
	out.Emit(StatusCount{Response: e.Response, Count: *seen})
}

func addressOf(e *record.LogEntry) string { return e.IP }
