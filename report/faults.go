package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/fault"
)

func recoveryRows(r *bench.Result) (rows [][]string) {
	did := r.Recovery
	if did == nil {
		return nil
	}
	parts := []string{string(r.Guarantee)}
	for _, part := range []struct {
		n    int64
		noun string
	}{{did.Checkpoints, "checkpoint"}, {did.FailedCheckpoints, "failed checkpoint"}, {did.Restarts, "restart"}} {
		if part.n > 0 {
			parts = append(parts, counted(part.n, part.noun))
		}
	}
	rows = append(rows, []string{"guarantee", strings.Join(parts, ", ")})
	if did.ResumedAt > 0 {
		rows = append(rows, []string{"", "resumed after " + counted(did.ResumedAt, "record") + ", which the counts include and the times do not"})
	}
	if did.Suspended {
		rows = append(rows, []string{"", "stopped at a checkpoint; the same command goes on from there"})
	}
	return append(rows, FaultRows(r.Faults)...)
}

// FaultRows puts what a run's faults cost into words, as rows of a name and a text.
func FaultRows(f *fault.Report) (rows [][]string) {
	if f == nil {
		return nil
	}
	for _, e := range f.Faults {
		what := fmt.Sprintf("%s %s at %s s", e.Kind, Printable(e.Target), figure(e.AtSeconds))
		if e.LengthSeconds > 0 {
			what += " for " + figure(e.LengthSeconds) + " s"
		}
		rows = append(rows, []string{"fault", what}, []string{"", effect(e)})
	}
	if f.Ended != "" {
		cause, _, _ := strings.Cut(f.Ended, "\n")
		rows = append(rows, []string{"job ENDED", Printable(cause)})
	}
	if d := f.Damage; d != nil {
		rows = append(rows, []string{"damage", fmt.Sprintf("%s missing, %s repeated and %s unexpected, of %s",
			humanize.Comma(d.Missing), humanize.Comma(d.Repeated), humanize.Comma(d.Unexpected), counted(d.Expected, "right result"))})
	}
	return rows
}

func effect(e fault.Effect) string {
	if !e.Struck {
		return "it never came, since the run had ended"
	}
	parts := []string{"no new result after it"}
	if e.FirstResult != nil {
		parts[0] = "first new result after " + figure(*e.FirstResult) + " s"
	}
	if e.BacklogGone != nil {
		parts = append(parts, "backlog gone after "+figure(*e.BacklogGone)+" s")
	}
	if e.LatencyPeakMs != nil {
		parts = append(parts, "latency peak "+figure(*e.LatencyPeakMs)+" ms")
	}
	return strings.Join(parts, ", ")
}
