package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/bench/sustain"
)

var ratingLimits = map[results.Limit]string{
	sustain.ResponseLimit: "response time", sustain.MemoryLimit: "memory", results.GeneratorLimit: "the generator",
}

func sized(name string, size int) string { return name + " = " + humanize.Comma(int64(size)) }

// Rating describes a rating that has attempts, and then the run on which it rests.
func Rating(r *sustain.Rating) string {
	held, missed := r.Bracket()
	var verdict string
	var rows [][]string
	switch {
	case held == nil:
		verdict = "does not hold " + sized(r.Name, missed.Size)
	case missed == nil:
		verdict = "holds " + sized(r.Name, held.Size) + ", and no more was tried"
	default:
		verdict = "holds " + sized(r.Name, held.Size)
	}
	if len(r.Estimate) > 0 {
		verdict += " (an estimate)"
	}
	if missed != nil {
		rows = append(rows, []string{"limit", Attempt(r.Name, *missed)})
	}
	m := r.Machine
	rows = append(rows, []string{"machine", fmt.Sprintf("%s, %s, %s/%s", counted(int64(m.Cores), "core"), m.CPU, m.OS, m.Arch)}, []string{"input", "generated"})
	text := fmt.Sprintf("%s on %s %s\n%s", r.App, r.Engine, verdict, table(rows))
	if held == nil {
		held = missed
	}
	if held.Result != nil {
		text += "\n" + Summary(held.Result)
	}
	return text
}

// Attempt says what came of trying one size, which has the given name.
func Attempt(name string, a sustain.Attempt) string {
	text := sized(name, a.Size)
	if a.Limit == "" {
		return text + ": held; " + response(a.Result.Responses[0])
	}
	text += ": the limit was " + ratingLimits[a.Limit]
	if a.Second > 0 {
		text += ", at second " + humanize.Comma(a.Second)
	}
	return text + ": " + a.Cause
}

// Attempting says how far an attempt has come.
func Attempting(p sustain.Progress) string {
	phase := string(p.Phase)
	if p.Phase == bench.WarmingUp {
		phase = "unpaced"
	}
	parts := []string{fmt.Sprintf("%s, %s: %.0f s", sized(p.Rules.Name, p.Size), phase, p.Elapsed.Seconds()), counted(p.Records, "record")}
	if p.Of > 0 {
		parts[1] += fmt.Sprintf(" (%.0f%%)", 100*float64(p.Records)/float64(p.Of))
	}
	if p.Rate > 0 {
		parts = append(parts, Amount(p.Rate)+" a second")
	}
	if p.Memory > 0 {
		parts = append(parts, humanize.IBytes(uint64(p.Memory)))
	}
	if p.Standing != nil {
		parts = append(parts, "at second "+humanize.Comma(p.StreamSeconds)+" of the input")
		if len(p.Responses) > 0 {
			parts = append(parts, response(p.Responses[0]))
		}
	}
	return strings.Join(parts, ", ")
}

func response(r bench.Response) string {
	return fmt.Sprintf("%s took at most %s ms of %s", r.Sink, figure(r.WorstMs), figure(r.DeadlineMs))
}

// deadlineRows are a summary's rows on deadlines, and on what the run is worth as a rating.
func deadlineRows(r *bench.Result) (rows [][]string) {
	if r.Responses.Late() {
		rows = append(rows, []string{"deadlines", "MISSED"})
	} else if len(r.Responses) > 0 {
		rows = append(rows, []string{"deadlines", "all kept"})
	}
	for _, worst := range r.Responses {
		text := response(worst)
		if worst.Late {
			text = fmt.Sprintf("%s took up to %s ms, and is allowed %s", worst.Sink, figure(worst.WorstMs), figure(worst.DeadlineMs))
		}
		rows = append(rows, []string{"", text})
	}
	if len(r.Estimate) > 0 {
		rows = append(rows, []string{"as a rating", "an estimate: " + strings.Join(r.Estimate, "; ")})
	}
	return rows
}
