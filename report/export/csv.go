package export

import (
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/bench/results"
)

// CSV returns a row for each cell.
func CSV(f *results.Folder) string {
	rows := [][]string{{
		"app", "engine", "role", "variant", "status", "measure", "tuning", "runs", "range", "records_per_second", "low", "high", "confidence",
		"ratio_to_first_engine", "p_value", "p50_ms", "p99_ms", "records_per_cpu_second", "peak_rss_bytes", "ratio_to_one_thread", "notes",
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
		rows = append(rows, append(row, ratio, p, median(c.P50), median(c.P99), median(c.PerCPUSecond), median(c.PeakRSSBytes), number(c.COST), text(strings.Join(c.Notes, "; "))))
	}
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
