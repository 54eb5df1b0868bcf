// Package clickanalytics answers: how many visits has a web site had, how many
// were a client's first to a page, and where did they come from?
//
// It remembers every pair of page and client, exactly, so its state grows with
// the distinct pairs. That growth is part of the workload.
//
//	spout -url, clientKey-> repeatsBolt -global-> totalStats -> sinkVisit
//	      -> geographyBolt -country-> geoStats -country-> sinkLocation
package clickanalytics

import (
	"github.com/millrace-bench/millrace/bolt/geo"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	topology.Register(topology.App{
		Name:     "click-analytics",
		Prefix:   "ca",
		Summary:  "counts a web site's visits: all of them, first visits to a page, and by place",
		Settings: geo.Settings,
		Wire:     wire,
	})
}

// Visit is a page view, which is unique if it is the client's first of that page.
type Visit struct {
	ClientKey string `json:"clientKey"`
	URL       string `json:"url"`
	Unique    bool   `json:"unique"`
}

// Visits is the visits so far, the latest included.
type Visits struct {
	Count  int64 `json:"totalCount"`
	Unique int64 `json:"totalUnique"`
}

type pair struct{ url, clientKey string }

var (
	input      = spout.Spec{Parser: "ClickStreamParser", Generator: "ClickStreamGenerator"}
	repeats    = topology.Component{Name: "repeatsBolt", Threads: "repeats", Ordered: true}
	totalStats = topology.Component{Name: "totalStats", Threads: "total_stats", Ordered: true}
	geography  = topology.Component{Name: "geographyBolt", Threads: "geography"}
	geoStats   = topology.Component{Name: "geoStats", Threads: "geo_stats", Ordered: true}

	byPair    = topology.By("url, clientKey", func(v *record.PageView) pair { return pair{v.URL, v.ClientKey} })
	byCountry = topology.By("country", func(t *geo.Totals) string { return t.Country })
)

func wire(t *topology.Topology) {
	views := spout.From[record.PageView](t, input)
	visits := topology.Bolt(repeats, topology.Fields(views, byPair, markFirst))
	visitTotals := topology.Bolt(totalStats, topology.Global(visits, countVisit))
	places := topology.Bolt(geography, topology.Shuffle(views, geo.Find(t, addressOf)))
	placeTotals := topology.Bolt(geoStats, topology.Fields(places, geo.ByCountry, geo.Count))
	sink.To(sink.Spec{Name: "sinkVisit", Key: "visit"}, visitTotals)
	sink.ByKey(sink.Spec{Name: "sinkLocation", Key: "location"}, byCountry.Kept(), placeTotals)
}

func markFirst(v *record.PageView, seen *bool, out *topology.Out[Visit]) {
	out.Emit(Visit{ClientKey: v.ClientKey, URL: v.URL, Unique: !*seen})
	*seen = true
}

func countVisit(v *Visit, total *Visits, out *topology.Out[Visits]) {
	total.Count++
	if v.Unique {
		total.Unique++
	}
	out.Emit(*total)
}

func addressOf(v *record.PageView) string { return v.IP }
