package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/bench/results"
)

// Comparison renders a folder of results: a table for each application, and then the conditions.
func Comparison(f *results.Folder) string {
	var text strings.Builder
	for _, g := range Groups(f) {
		rows := [][]string{{"engine", RateName(f), "interval", "runs", "difference", "p99 ms", "a CPU second", "memory", "over one thread"}}
		for _, r := range g.Rows {
			if len(r.Flags) > 0 {
				r.Rate += " [" + strings.Join(r.Flags, ", ") + "]"
			}
			rows = append(rows, []string{r.Label, r.Rate, r.Interval, r.Count, r.Difference, r.Tail, r.PerCPU, r.Peak, r.Gain})
		}
		text.WriteString(g.App + "\n" + table(withoutEmptyColumns(rows)))
		for _, note := range g.Notes {
			text.WriteString("  note on " + note + "\n")
		}
		for _, r := range g.Rows {
			if r.Faults != nil {
				text.WriteString("\n" + g.App + " on " + r.Label + ", fault test\n" + table(r.Faults))
			}
		}
		text.WriteString("\n")
	}
	return text.String() + table(Conditions(f))
}

// withoutEmptyColumns drops the columns that have only their heading.
func withoutEmptyColumns(rows [][]string) [][]string {
	for column := len(rows[0]) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return rows
}

// Searched reports whether a folder's figures are sustained rates, and so its latencies not those at saturation.
func Searched(f *results.Folder) bool {
	return f.Experiment.Method.Measure == results.Sustain || slices.ContainsFunc(f.Runs, func(r *results.Run) bool { return r.Search != nil })
}

// RateName names a folder's main figure.
func RateName(f *results.Folder) string {
	if Searched(f) {
		return "sustained records a second"
	}
	return "records a second"
}

// Conditions says how and where a folder's figures were measured, as rows of a name and a text.
func Conditions(f *results.Folder) [][]string {
	e, m := f.Experiment, f.Experiment.Method
	if e.Format == 0 {
		return [][]string{{"method", "not known: the experiment's file could not be read"}, {"guarantee", Guarantee(f)}}
	}
	load := "unpaced, so latency is at saturation"
	if Searched(f) {
		load = fmt.Sprintf("the highest rate with no growing backlog and a p99 under %g ms", m.SLOMs)
	}
	rows := [][]string{
		{"figures", "medians of runs in fresh processes; a difference is from the first engine, and none if within the noise"},
		{"load", load},
		{"guarantee", Guarantee(f)},
		{"fault tests", FaultMethod(m)},
		{"timing", fmt.Sprintf("a warm-up of %g to %g s, then a window of at least %g s", m.MinWarmupSeconds, m.MaxWarmupSeconds, m.WindowSeconds)},
		{"engines", fmt.Sprintf("%s tuning, %s, %d MiB of heap", m.Tuning, counted(int64(m.Cores), "core"), m.HeapMiB)},
		{"clusters", pairs(m.Clusters)},
		{"input", strings.Join(m.Inputs, " ")},
		{"settings", pairs(m.Settings)},
		{"machine", strings.TrimSpace(e.Machine.CPU + " " + e.Machine.OS + "/" + e.Machine.Arch)},
		{"versions", Versions(f)},
		{"started", e.Started.Format("2006-01-02 15:04 MST")},
		{"command", e.Command},
	}
	for _, row := range rows {
		row[1] = Printable(row[1])
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

// Guarantee states that of a folder's cells.
func Guarantee(f *results.Folder) (text string) {
	for _, c := range f.Cells {
		if text = cmp.Or(text, Printable(string(c.Guarantee))); c.OtherGuarantee {
			return text + ", but for the cells that are flagged with another"
		}
	}
	return text
}

// FaultMethod says how an experiment's fault tests were made. It is empty if there are none.
func FaultMethod(m results.Method) string {
	if len(m.Faults) == 0 {
		return ""
	}
	return fmt.Sprintf("one run each, with %s, at %s records a second for %g s", strings.Join(m.Faults, " and "), Amount(m.FaultRate), m.FaultSeconds)
}

// Versions lists those of Millrace, Go and each engine.
func Versions(f *results.Folder) string {
	e := f.Experiment
	versions := []string{"Millrace " + e.Version, e.Machine.Go}
	for _, c := range f.Cells {
		if version := c.Engine + " " + c.EngineVersion; c.EngineVersion != "" && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	return strings.Join(versions, ", ")
}

func pairs(values map[string]string) string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		words = append(words, key+"="+values[key])
	}
	return strings.Join(words, " ")
}
