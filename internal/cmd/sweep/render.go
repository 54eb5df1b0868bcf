package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// render gives the cells, worst first, and then the targets. before may have no cells.
func render(before, after sheet) string {
	var text strings.Builder
	fmt.Fprintln(&text, "measured:", origin(after))
	if before.Cells != nil {
		fmt.Fprintln(&text, "before:  ", origin(before))
	}
	text.WriteString("\n" + failures(after) + table(before, after) + skips(after) + "\n")
	for _, t := range targets {
		text.WriteString(t.render(after))
	}
	return text.String()
}

func origin(s sheet) string {
	return fmt.Sprintf("%s, on %d cores of %s", s.Version, s.Machine.Cores, s.Machine.CPU)
}

func failures(s sheet) (text string) {
	for _, c := range s.Cells {
		if c.Failed != "" {
			text += fmt.Sprintf("FAILED %s, %s: %s\n", c.App, c.Variation, c.Failed)
		}
	}
	return text
}

func skips(s sheet) (text string) {
	for _, c := range s.Cells {
		if c.Skipped != "" {
			text += fmt.Sprintf("skipped %s, %s: %s\n", c.App, c.Variation, c.Skipped)
		}
	}
	return text
}

func table(before, after sheet) string {
	cells := slices.DeleteFunc(slices.Clone(after.Cells), func(c cell) bool { return c.Runs == nil })
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(after.score(a), after.score(b)) })
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "application\tcell\tratio\tto\tmedian\tspread\truns\tMB/s\tpeak memory")
	if before.Cells != nil {
		fmt.Fprint(w, "\tbefore\tspeed-up")
	}
	for _, c := range cells {
		against := c.Against
		if c.Variation == smallInput {
			against = fmt.Sprint(startMillis, " ms")
		}
		peak := uint64(c.median(func(r run) float64 { return float64(r.PeakBytes) }))
		fmt.Fprintf(w, "\n%s\t%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s", c.App, c.Variation, ifMeasured("%.2f", after.score(c)), against,
			headline(c), spread(c), len(c.Runs), ifMeasured("%.0f", c.median(mbPerSecond)), humanize.IBytes(peak))
		if old := before.find(c.App, c.Variation); before.Cells != nil {
			fmt.Fprintf(w, "\t%s\t%s", headline(old), ifMeasured("%.2f", c.speedOver(old)))
		}
	}
	w.Flush()
	return text.String() + "\n"
}

func ifMeasured(format string, figure float64) string {
	if figure == 0 {
		return "-"
	}
	return fmt.Sprintf(format, figure)
}

func headline(c cell) string {
	if c.Variation == smallInput {
		return ifMeasured("%.0f ms", c.median(wallMillis))
	}
	return ifMeasured("%.3g M/s", c.median(throughput)/1e6)
}

// spread is the runs' range, as a share of their median.
func spread(c cell) string {
	figure := throughput
	if c.Variation == smallInput {
		figure = wallMillis
	}
	values := c.sorted(figure)
	return ifMeasured("%.0f%%", 100*(values[len(values)-1]-values[0])/c.median(figure))
}

func (t target) render(s sheet) string {
	counts, details := map[outcome]int{}, ""
	for _, a := range apps {
		o, figures := t.of(s, a)
		if counts[o]++; figures != nil {
			label := map[outcome]string{unmeasured: "not judged", fallsShort: "short", exempt: "exempt"}[o]
			details += fmt.Sprintf("        %s: %s, %s\n", label, a.name, strings.Join(figures, "; "))
		}
	}
	return fmt.Sprintf("%-7s %s (%d clear, %d short, %d not judged)\n%s", t.verdict(counts), t.text, counts[clears], counts[fallsShort], counts[unmeasured], details)
}
