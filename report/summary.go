package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// Summary renders the result of one run.
func Summary(r *bench.Result) string {
	head := fmt.Sprintf("%s on %s: %s in %s s\n", r.App, r.Engine, counted(r.Records, "record"), figure(r.Seconds))
	sections := []string{head + table(headlines(r)), table(components(r))}
	if rows := ownMetrics(r); len(rows) > 1 {
		sections = append(sections, table(rows))
	}
	if remarks := remarks(r); remarks != "" {
		sections = append(sections, remarks)
	}
	return strings.Join(sections, "\n")
}

func headlines(r *bench.Result) (rows [][]string) {
	if r.Throughput > 0 {
		text := Amount(r.Throughput) + " records a second"
		if r.Rate > 0 {
			text += ", of " + Amount(r.Rate) + " offered"
		}
		if r.WarmupSeconds > 0 {
			text += ", after " + figure(r.WarmupSeconds) + " s of warm-up"
		}
		rows = append(rows, []string{"throughput", text})
	}
	if r.Latency != nil {
		text := latency(r.Latency)
		if r.AtSaturation {
			text += " (at saturation)"
		}
		if r.Cluster != nil && r.Cluster.ClockErrorMs > 0 {
			text += ", ± " + figure(r.Cluster.ClockErrorMs) + " ms between clocks"
		}
		rows = append(rows, []string{"latency", text})
	}
	rows = slices.Concat(rows, sinkRows(r), deadlineRows(r), auditRows(r), recoveryRows(r))
	if r.ConsumerLag != nil {
		rows = append(rows, []string{"consumer lag", counted(*r.ConsumerLag, "message") + " at the end"})
	}
	rows = append(rows, []string{"resources", resources(r.CPUSeconds, r.PeakRSSBytes)})
	return slices.Concat(rows, cluster(r), verdict(r))
}

func resources(cpuSeconds float64, peakBytes int64) string {
	used := figure(cpuSeconds) + " s of CPU"
	if peakBytes > 0 {
		used += ", " + humanize.IBytes(uint64(peakBytes)) + " at peak"
	}
	return used
}

func cluster(r *bench.Result) [][]string {
	c := r.Cluster
	if c == nil {
		return nil
	}
	share := func(noun string, p engine.Processes) []string {
		text := counted(int64(p.Count), noun)
		if p.PeakRSSBytes > 0 {
			text += ": " + resources(p.CPUSeconds, p.PeakRSSBytes)
		}
		return []string{"", text}
	}
	where := "in-process cluster"
	if c.Remote {
		where = "remote cluster"
	}
	return [][]string{
		share("JVM", c.JVMs), share("Go worker", c.Workers),
		{"engine", fmt.Sprintf("%s %s, %s, %s", r.Engine, c.Version, where, counted(int64(len(r.Plan.Stages)), "stage"))},
	}
}

func latency(l *metrics.Latency) string {
	return fmt.Sprintf("p50 %s ms, p99 %s ms, p99.9 %s ms, max %s ms", figure(l.P50), figure(l.P99), figure(l.P999), figure(l.Max))
}

func sinkRows(r *bench.Result) (rows [][]string) {
	label := "results"
	for _, name := range slices.Sorted(maps.Keys(r.Sinks)) {
		sink := r.Sinks[name]
		text := humanize.Comma(sink.Count)
		if len(r.Sinks) > 1 {
			if text = name + ": " + text; sink.Latency != nil {
				text += fmt.Sprintf(", p99 %s ms, max %s ms", figure(sink.Latency.P99), figure(sink.Latency.Max))
			}
		}
		rows, label = append(rows, []string{label, text}), ""
	}
	return rows
}

func auditRows(r *bench.Result) (rows [][]string) {
	label := "audit"
	for _, name := range slices.Sorted(maps.Keys(r.Audit)) {
		rows, label = append(rows, []string{label, strings.ReplaceAll(name, "_", " ") + ": " + humanize.Comma(r.Audit[name])}), ""
	}
	return rows
}

func verdict(r *bench.Result) [][]string {
	switch {
	case r.Verified == nil:
		return nil
	case *r.Verified:
		return [][]string{{"verified", "yes: every edge's count and every sink's digest match the reference"}}
	}
	rows := [][]string{{"verified", "NO, so no speed is given"}}
	for _, mismatch := range r.Mismatches {
		rows = append(rows, []string{"", mismatch})
	}
	return rows
}

func components(r *bench.Result) [][]string {
	rows := [][]string{{"component", "tasks", "received", "emitted", "busy"}}
	count := func(n int64) string {
		if n == 0 {
			return "-"
		}
		return humanize.Comma(n)
	}
	for _, c := range r.Components {
		rows = append(rows, []string{c.Name, spread(c.Tasks), count(c.Received), count(c.Emitted), figure(c.BusySeconds) + " s"})
	}
	return rows
}

func ownMetrics(r *bench.Result) [][]string {
	rows := [][]string{{"component", "metric", "values", "sum", "min", "mean", "max"}}
	for _, c := range r.Components {
		for _, own := range c.Metrics {
			row := []string{c.Name, own.Name, humanize.Comma(own.Count)}
			if own.Unit != "" {
				row[1] += " (" + own.Unit + ")"
			}
			for _, x := range []float64{own.Sum, own.Min, own.Mean(), own.Max} {
				row = append(row, fmt.Sprintf("%.7g", x))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// spread gives the number of tasks, and how evenly they shared the tuples.
func spread(tasks []int64) string {
	var sum int64
	for _, n := range tasks {
		sum += n
	}
	if len(tasks) == 1 || sum == 0 {
		return fmt.Sprint(len(tasks))
	}
	percent := func(n int64) float64 { return 100 * float64(n) / float64(sum) }
	return fmt.Sprintf("%d (%.0f%% to %.0f%%)", len(tasks), percent(slices.Min(tasks)), percent(slices.Max(tasks)))
}

func remarks(r *bench.Result) string {
	var text strings.Builder
	for _, tally := range r.Tallies {
		fmt.Fprintf(&text, "  %s: %s", tally.Name, humanize.Comma(tally.Count))
		if !tally.Events {
			fmt.Fprintf(&text, " (%s%% of the input)", figure(100*tally.Share))
		}
		text.WriteString("\n")
		for _, example := range tally.Examples {
			fmt.Fprintf(&text, "    %s\n", example)
		}
		if tally.Advice != "" {
			fmt.Fprintf(&text, "    %s\n", tally.Advice)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "  note: %s\n", note)
	}
	return text.String()
}
