// Package report renders results, plans and lists of parts for people. It
// measures nothing and prints nothing: each function returns text.
package report

import (
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// table aligns rows of cells under an indent.
func table(rows [][]string) string {
	var aligned, text strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = w.Write([]byte("  " + strings.Join(row, "\t") + "\n")) // a Builder does not fail
	}
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

// Amount writes a large number briefly: 8,120 or 5.23 million.
func Amount(x float64) string {
	if x >= 1e6 {
		return figure(x/1e6) + " million"
	}
	return figure(x)
}

// figure keeps three digits, and all of those before the point.
func figure(x float64) string {
	if x >= 100 || x == 0 {
		return humanize.Comma(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(x))), 64)
}

// counted writes a number with its noun, which takes an s unless there is one.
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
