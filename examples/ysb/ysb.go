package main

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// The application answers: how often were each campaign's advertisements viewed, in each window?
//
//	spout -> filter -> project -> join -campaign_id-> count -> sink

var (
	window   = config.Int("window.length", 10, config.Between(1, 1e6), "seconds in a window")
	lateness = config.Int("window.lateness", 0, config.Between(0, 1e6), "seconds after its end for which a window still takes views")
)

func init() {
	topology.Register(topology.App{
		Name:     "yahoo-streaming",
		Prefix:   "ysb",
		Summary:  "the Yahoo Streaming Benchmark: counts each advertising campaign's views in windows of event time",
		Settings: []config.Declared{window, lateness, campaignsPath, campaignCount, adsEach},
		Wire:     wire,
	})
}

// View is a view of an advertisement, or after the join of a campaign.
type View struct {
	ID   string `json:"id"`
	Time int64  `json:"event_time"`
}

// Views is a campaign's count for one window.
type Views struct {
	CampaignID string `json:"campaign_id"`
	Window     int64  `json:"window"` // its start, in ms
	Count      int64  `json:"seen_count"`
}

var (
	input     = spout.Spec{Parser: "YahooEventParser", Generator: "YahooEventGenerator"}
	filter    = topology.Component{Name: "filter", Threads: "filter"}
	projector = topology.Component{Name: "project", Threads: "project"}
	joiner    = topology.Component{Name: "join", Threads: "join"}
	counter   = topology.Component{Name: "count", Threads: "count", Ordered: true}

	byCampaign = topology.Field[View, string]("id")

	unknownAds = &topology.Tally{Name: "views left out for an unknown advertisement", Advice: "name the input's campaigns in <prefix>.campaigns.path"}
	late       = &topology.Tally{Name: "views left out as late", Advice: "raise <prefix>.window.lateness"}
)

func wire(t *topology.Topology) {
	w := windows{length: 1000 * int64(window.Get(t.Config)), lateness: 1000 * int64(lateness.Get(t.Config))}

	events := spout.From[Event](t, input)
	viewed := topology.Bolt(filter, topology.Shuffle(events, keepViews))
	adViews := topology.Bolt(projector, topology.Shuffle(viewed, project))
	campaignViews := topology.Bolt(joiner, topology.Shuffle(adViews, config.Once(t.Config, loadCampaigns).join))
	counts := topology.Bolt(counter, topology.Fields(campaignViews, byCampaign, w.count), topology.OnTimer(w.report))
	sink.To(sink.Spec{}, counts)
}

func keepViews(e *Event, out *topology.Out[Event]) {
	if e.EventType == "view" {
		out.Emit(*e)
	}
}

func project(e *Event, out *topology.Out[View]) { out.Emit(View{ID: e.AdID, Time: int64(e.EventTime)}) }

func (c *campaigns) join(v *View, out *topology.Out[View]) {
	if campaign, ok := c.of[v.ID]; ok {
		out.Emit(View{ID: campaign, Time: v.Time})
	} else {
		out.Count(unknownAds)
	}
}

// windows are tumbling, and start at multiples of their length. Both figures are in ms.
type windows struct{ length, lateness int64 }

// open is a campaign's counts, by the start of each window that has not closed.
type open map[int64]int64

func (w windows) closes(start int64) int64 { return start + w.length + w.lateness }

func (w windows) count(v *View, counts *open, out *topology.Out[Views]) {
	start := v.Time - v.Time%w.length
	if w.closes(start) <= out.Time() {
		out.Count(late)
		return
	}
	if *counts == nil {
		*counts = open{}
	}
	(*counts)[start]++
	out.SetTimer(w.closes(start))
}

func (w windows) report(campaign string, counts *open, out *topology.Out[Views]) {
	for start, n := range *counts {
		if w.closes(start) > out.Time() {
			out.SetTimer(w.closes(start))
			continue
		}
		out.Emit(Views{CampaignID: campaign, Window: start, Count: n})
		delete(*counts, start)
	}
}
