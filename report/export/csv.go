package export

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/bench/results"
)

// CSV returns a row for each cell.
func CSV(f *results.Folder) string {
	rows := [][]string{{
		"app", "engine", "role", "variant", "status", "measure", "tuning", "runs", "range", "records_per_second", "low", "high", "confidence",
		"ratio_to_first_engine", "p_value", "p50_ms", "p99_ms", "records_per_cpu_second", "peak_rss_bytes", "ratio_to_one_thread", "notes", "guarantee",
	}}
	for _, c := range f.Cells {
		method := f.Experiment.Method
		row := []string{text(c.App), text(c.Engine), text(string(c.Role)), text(c.Variant()), string(c.Status), text(string(method.Measure)), text(method.Tuning), strconv.Itoa(len(c.Runs))}
		if t := c.Throughput; t != nil {
			row = append(row, number(float64(c.Runs[0].Range)), number(t.Median), number(t.Low), number(t.High), number(t.Confidence))
		} else {
			row = append(row, make([]string, 5)...)
		}
		var ratio, p string
		if d := c.Versus; d != nil {
			if p = number(d.P); d.Real {
				ratio = number(d.Ratio)
			}
		}
		rows = append(rows, append(row, ratio, p, median(c.P50), median(c.P99), median(c.PerCPUSecond), median(c.PeakRSSBytes), number(c.COST), text(strings.Join(c.Notes, "; ")), text(string(c.Guarantee))))
	}
	return encoded(rows)
}

// FaultsCSV returns a row for each fault of each fault test. The counts and the end are those of the whole test.
func FaultsCSV(f *results.Folder) string {
	rows := [][]string{{
		"app", "engine", "variant", "guarantee", "rate", "fault", "target", "at_seconds", "length_seconds", "struck",
		"first_result_seconds", "backlog_gone_seconds", "latency_peak_ms", "expected", "missing", "repeated", "unexpected", "ended",
	}}
	reached := func(x *float64) string {
		if x == nil {
			return ""
		}
		return cmp.Or(number(*x), "0")
	}
	for _, c := range f.Cells {
		test := c.Hurt.Faults()
		if test == nil {
			continue
		}
		counts := make([]string, 4)
		if d := test.Damage; d != nil {
			counts = []string{fmt.Sprint(d.Expected), fmt.Sprint(d.Missing), fmt.Sprint(d.Repeated), fmt.Sprint(d.Unexpected)}
		}
		for _, e := range test.Faults {
			rows = append(rows, slices.Concat([]string{
				text(c.App), text(c.Engine), text(c.Variant()), text(string(c.Guarantee)), number(c.Hurt.Result.Rate),
				text(e.Kind), text(e.Target), reached(&e.AtSeconds), number(e.LengthSeconds), strconv.FormatBool(e.Struck),
				reached(e.FirstResult), reached(e.BacklogGone), reached(e.LatencyPeakMs),
			}, counts, []string{text(oneLine(test.Ended))}))
		}
	}
	return encoded(rows)
}

func encoded(rows [][]string) string {
	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(rows) // a Builder does not fail
	return out.String()
}

// text keeps a spreadsheet from taking a cell for a formula.
func text(s string) string {
	if trimmed := strings.TrimSpace(s); trimmed != "" && strings.ContainsAny(trimmed[:1], "=+-@") {
		return "'" + s
	}
	return s
}

// number keeps all whole digits, and at least six in all. Zero stands for not measured.
func number(x float64) string {
	switch {
	case x == 0:
		return ""
	case x >= 1e5:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

func median(f *results.Figure) string {
	if f == nil {
		return ""
	}
	return number(f.Median)
}
