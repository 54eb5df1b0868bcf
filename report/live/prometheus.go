package live

import (
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/millrace-bench/millrace/metrics"
)

func described(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("millrace_"+name, help, labels, nil)
}

var (
	recordsSent = described("records_sent_total", "Records that the spouts have emitted.")
	recordsDone = described("records_done_total", "Records whose work has reached the sinks.")
	received    = described("tuples_received_total", "Tuples that a task has received.", "component", "task")
	emitted     = described("tuples_emitted_total", "Tuples that a task has emitted.", "component", "task")
	busy        = described("busy_seconds_total", "Time that a task has spent in its component's code.", "component", "task")
	healthy     = described("healthy", "0 while a check of the task's own fails, or else 1.", "component", "task")
	latency     = described("latency_seconds", "Latency at a sink, since the end of the warm-up once that is over.", "component", "percentile")
	tallied     = described("tally_total", "Unreadable lines, reconnects and the like.", "name")
	ownValues   = described("metric", "The number and the sum of the values of a bolt's own metric.", "component", "task", "name")
	ownLast     = described("metric_last", "The latest value of a bolt's own metric.", "component", "task", "name")
)

// collector reads the run's counts at each scrape.
type collector struct{ *Server }

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{recordsSent, recordsDone, received, emitted, busy, healthy, latency, tallied, ownValues, ownLast} {
		out <- d
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	run := c.run.Load()
	if run == nil {
		return
	}
	put := func(d *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		metric, err := prometheus.NewConstMetric(d, kind, value, labels...)
		out <- orInvalid(d, metric, err)
	}
	sent, done := run.Progress.Records()
	put(recordsSent, prometheus.CounterValue, float64(sent))
	put(recordsDone, prometheus.CounterValue, float64(done))
	for _, tasks := range run.Metrics.Components {
		var times metrics.Histogram
		for i, task := range tasks {
			var in, sent, ns, well int64
			var own []metrics.Own
			task.Update(func(c *metrics.Counts) {
				if in, sent, ns = c.In(), c.Emitted, c.Busy; len(c.Faults) == 0 {
					well = 1
				}
				times.Merge(&c.Latency)
				own = slices.Clone(c.Own)
			})
			labels := []string{task.Component, strconv.Itoa(i)}
			put(received, prometheus.CounterValue, float64(in), labels...)
			put(emitted, prometheus.CounterValue, float64(sent), labels...)
			put(busy, prometheus.CounterValue, time.Duration(ns).Seconds(), labels...)
			put(healthy, prometheus.GaugeValue, float64(well), labels...)
			for _, o := range own {
				named := append(slices.Clone(labels), o.Name)
				values, err := prometheus.NewConstSummary(ownValues, uint64(o.Count), o.Sum, nil, named...)
				out <- orInvalid(ownValues, values, err)
				put(ownLast, prometheus.GaugeValue, o.Last, named...)
			}
		}
		if l := times.Summary(); l != nil {
			for percentile, ms := range map[string]float64{"50": l.P50, "99": l.P99, "99.9": l.P999, "100": l.Max} {
				put(latency, prometheus.GaugeValue, ms/1000, tasks[0].Component, percentile)
			}
		}
	}
	for _, tally := range run.Metrics.Tallies() {
		put(tallied, prometheus.CounterValue, float64(tally.Count), tally.Name)
	}
}

func orInvalid(d *prometheus.Desc, metric prometheus.Metric, err error) prometheus.Metric {
	if err != nil {
		return prometheus.NewInvalidMetric(d, err)
	}
	return metric
}
