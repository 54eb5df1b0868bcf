// Package adsanalytics answers: how often is each advertisement clicked just
// now, when it is shown for a query?
//
// A record stands for several impressions and clicks, and each travels as a
// tuple of its own. One bolt joins the two streams, and reports click-through
// rates over a sliding window.
//
//	spout -clickStream, impressionStream: queryId, adId-> ctrBolt -> sink
package adsanalytics

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

var (
	seconds          = config.Between(1, 1e9)
	reportEvery      = config.Int("ctr.emit_frequency", 2, seconds, "seconds between reports")
	windowSeconds    = config.Int("ctr.window_length", 10, seconds, "seconds in the window, rounded down to a multiple of the frequency")
	clickClass       = config.Text("click.spout.class", "", "if set, the class of a spout for clicks alone")
	impressionsClass = config.Text("impressions.spout.class", "", "if set, the class of a spout for impressions alone")
)

func init() {
	topology.Register(topology.App{
		Name:     "ads-analytics",
		Prefix:   "aa",
		Summary:  "reports the click-through rates of advertisements over a sliding window",
		Settings: []config.Declared{reportEvery, windowSeconds, clickClass, impressionsClass},
		Wire:     wire,
	})
}

// Pair is an advertisement shown for a query.
type Pair struct {
	QueryID int64 `json:"queryId"`
	AdID    int64 `json:"adId"`
}

// Event is one click or one impression.
type Event struct {
	Pair
	Detail Detail `json:"event"`
}

// Detail is all that is known of an event.
type Detail struct {
	IsClick bool `json:"click"`
	record.AdPlacement
}

// Rate is a pair's click-through rate in the window that ends at a time, in ms.
type Rate struct {
	Pair
	CTR           float64 `json:"ctr"`
	Impressions   int64   `json:"impressions"`
	Clicks        int64   `json:"clicks"`
	WindowSeconds int64   `json:"actualWindowLengthInSeconds"`
	WindowEnd     int64   `json:"window_end"`
}

var (
	ctr = topology.Component{Name: "ctrBolt", Threads: "ctr", Ordered: true}

	byPair = topology.By("queryId, adId", func(e *Event) Pair { return e.Pair })
)

func wire(t *topology.Topology) {
	window := windowOf(t.Config)

	clicks, impressions := eventStreams(t)
	rates := topology.Bolt(ctr,
		topology.Fields(clicks, byPair, window.countClick),
		topology.Fields(impressions, byPair, window.countImpression),
		topology.OnTimer(window.report))
	sink.To(sink.Spec{}, rates)
}

// window counts each pair's events at stream time, and reports on multiples of its period. Both are in ms.
type window struct{ period, length int64 }

func windowOf(cfg config.Scope) window {
	period, length := int64(reportEvery.Get(cfg)), int64(windowSeconds.Get(cfg))
	if length < period {
		windowSeconds.Fail(cfg, "want no less than the frequency, %d", period)
	}
	return window{period: 1000 * period, length: 1000 * (length - length%period)}
}

// history is a pair's recent events.
type history struct {
	clicks, impressions bolt.Slots
	lastReport          int64 // the last report whose window holds one of the impressions
}

func (w window) countClick(_ *Event, h *history, out *topology.Out[Rate]) {
	end := out.NextMultiple(w.period)
	h.clicks.Add(end)
	out.SetTimer(end)
}

// countImpression sets a timer only to forget the pair: without a click, there is nothing to report.
func (w window) countImpression(_ *Event, h *history, out *topology.Out[Rate]) {
	end := out.NextMultiple(w.period)
	h.impressions.Add(end)
	h.lastReport = end + w.length - w.period
	out.SetTimer(h.lastReport)
}

// report emits the rate of a pair that has a click in the window, and once more when its last click has left.
func (w window) report(pair Pair, h *history, out *topology.Out[Rate]) {
	now := out.Time()
	start := now - w.length
	clickedLately := h.clicks.Since(start-w.period) > 0
	clicks, impressions := h.clicks.Since(start), h.impressions.Since(start)
	if clickedLately {
		out.Emit(Rate{
			Pair: pair, CTR: clickThroughRate(clicks, impressions), Impressions: impressions, Clicks: clicks,
			WindowSeconds: min(w.length, now) / 1000, WindowEnd: now,
		})
	}
	switch {
	case clicks > 0:
		out.SetTimer(now + w.period)
	case h.lastReport > now:
		out.SetTimer(h.lastReport)
	default:
		out.Drop()
	}
}

// clickThroughRate is clicks / impressions, which may be above 1, or 0 without an impression.
func clickThroughRate(clicks, impressions int64) float64 {
	if impressions == 0 {
		return 0
	}
	return float64(clicks) / float64(impressions)
}
