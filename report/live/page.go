package live

import (
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/report/page"
	"github.com/millrace-bench/millrace/topology"
)

func (s *Server) page(w http.ResponseWriter, _ *http.Request) {
	s.pages.Add(1)
	view := page.Live{App: s.trial.App.Name, Engine: s.trial.Engine, Window: s.window(), Facts: [][]string{{"state", "starting"}}}
	if run := s.run.Load(); run != nil {
		if now := read(run); now.seconds > 0 {
			fill(&view, run, now)
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_ = view.Write(w) // the reader has gone
}

func fill(view *page.Live, run *engine.Run, now reading) {
	var latency metrics.Histogram
	view.AtSaturation = !run.Load.Paced()
	for _, n := range run.Plan.Topology.Nodes {
		if view.AtSaturation = view.AtSaturation && !n.Spout.Stamped; n.Role == topology.SinkRole {
			total := run.Metrics.Total(n.ID)
			latency.Merge(&total.Latency)
		}
	}
	view.Window.Percentiles, view.Graph, view.Faults = results.Percentiles(&latency), results.GraphOf(run, now.seconds), faults(run)
	view.Facts = [][]string{{"so far", fmt.Sprintf("%s records in %.0f s", humanize.Comma(now.records), now.seconds)}}
	if samples := view.Window.Timeline; len(samples) > 0 {
		view.Facts = append(view.Facts, []string{"now", report.Amount(samples[len(samples)-1].Throughput) + " records a second"})
	}
	if l := latency.Summary(); l != nil {
		text := fmt.Sprintf("p50 %s ms, p99 %s ms", report.Amount(l.P50), report.Amount(l.P99))
		if view.AtSaturation {
			text += " (at saturation)"
		}
		view.Facts = append(view.Facts, []string{"latency", text})
	}
	for _, tally := range run.Metrics.Tallies() {
		view.Facts = append(view.Facts, []string{"counted", tally.Name + ": " + humanize.Comma(tally.Count)})
	}
}
