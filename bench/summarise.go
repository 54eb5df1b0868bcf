package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

func seconds(ns int64) float64 { return time.Duration(ns).Seconds() }

func (t *Trial) summarise(w *window) *Result {
	r := &Result{
		App: t.App.Name, Engine: t.Engine, Records: w.ended.records,
		Seconds:       seconds(w.ended.time - w.began.time),
		Throughput:    float64(w.ended.records-w.measuredFrom.records) / seconds(w.ended.time-w.measuredFrom.time),
		WarmupSeconds: seconds(w.measuredFrom.time - w.began.time),
		Rate:          t.load.Rate, AtSaturation: !t.load.Paced(),
		CPUSeconds: (w.ended.cpu - w.began.cpu).Seconds(), PeakRSSBytes: metrics.PeakRSS(),
		Sinks: map[string]Sink{}, Notes: slices.Clone(t.Plan.Topology.Notes),
		Plan: Plan{Fusion: string(t.Plan.Fusion)}, Settings: t.Config.Used(), Machine: ThisMachine(), Version: Version(),
	}
	for _, stage := range t.Plan.Stages {
		r.Plan.Stages = append(r.Plan.Stages, Stage{Name: stage.Name(), Tasks: stage.Tasks})
	}
	t.addComponents(r, w.run.Metrics)
	t.addTallies(r, w.run.Metrics)
	t.addDeadlines(r, w)
	if auditor := t.Plan.Topology.Auditor; auditor != nil {
		r.Audit = auditor.Findings()
	}
	t.addCaveats(r, w)
	t.addCluster(r, w.run.Cluster)
	t.addRecovery(r, &w.run.Recovery)
	return r
}

func (t *Trial) addComponents(r *Result, run *metrics.Run) {
	var latency metrics.Histogram
	for _, n := range t.Plan.Topology.Nodes {
		total := run.Total(n.ID)
		c := Component{Name: n.Name, Received: total.In(), Emitted: total.Emitted, BusySeconds: seconds(total.Busy), Metrics: total.Own}
		for _, task := range run.Components[n.ID] {
			task.Update(func(counts *metrics.Counts) {
				if task.IsSpout {
					c.Tasks = append(c.Tasks, counts.Emitted)
				} else {
					c.Tasks = append(c.Tasks, counts.In())
				}
			})
		}
		r.Components = append(r.Components, c)
		r.AtSaturation = r.AtSaturation && !n.Spout.Stamped
		for _, lag := range total.Lag {
			r.ConsumerLag = cmp.Or(r.ConsumerLag, new(int64))
			*r.ConsumerLag += lag
		}
		if n.Role == topology.SinkRole {
			sink := Sink{Count: total.In(), Latency: total.Latency.Summary()}
			if t.Verify {
				sink.Digest = fmt.Sprintf("%016x", total.Digest)
			}
			r.Sinks[cmp.Or(n.Key, n.Name)] = sink
			latency.Merge(&total.Latency)
		}
	}
	r.Latency = latency.Summary()
}

func (t *Trial) addTallies(r *Result, run *metrics.Run) {
	tallies := run.Tallies()
	for _, tally := range tallies {
		if tally.Name == topology.Unreadable.Name {
			r.Rejected = tally.Count
		}
	}
	for _, tally := range tallies {
		tally.Advice = strings.ReplaceAll(tally.Advice, "<prefix>", t.App.Prefix)
		shown := Tally{Tally: tally}
		if !tally.Events {
			shown.Share = float64(tally.Count) / float64(max(r.Records+r.Rejected, tally.Count))
		}
		r.Tallies = append(r.Tallies, shown)
	}
}

// addCaveats notes what a reader must know before quoting the figures.
func (t *Trial) addCaveats(r *Result, w *window) {
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	if !w.warmedUp && (*t.Warmup > 0 || t.load.PaceFrom > 0) {
		note("the run ended before its warm-up did, so the figures include the warm-up")
	}
	if r.Rate > 0 && len(t.Faults) == 0 && r.Seconds >= 1 && r.Throughput < 0.95*t.offered(r.WarmupSeconds, r.Seconds) {
		note("the offered rate was not held, so latency shows a backlog that grows with the run")
	}
	if !t.load.Paced() && !r.AtSaturation {
		note("latency runs from each message's own timestamp, so it includes the time that the message lay on its server")
	}
	var generating, busy float64
	for _, n := range t.Plan.Topology.Nodes {
		if busy += r.Components[n.ID].BusySeconds; n.Spout.Made {
			generating += r.Components[n.ID].BusySeconds
		}
	}
	if generating > busy/4 {
		note("generating the input took %.0f%% of the components' time; --replay takes it out of the measurement", 100*generating/busy)
	}
}
