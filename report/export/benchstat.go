package export

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/engine"
)

// Benchstat returns Go's benchmark format, with a line for each timed run, and lines for each fault test.
// The guarantee none is left out of names, so that they match those of older files.
func Benchstat(f *results.Folder) string {
	var out strings.Builder
	e := f.Experiment
	line := &benchfmt.Result{Iters: 1}
	for _, pair := range [][2]string{{"goos", e.Machine.OS}, {"goarch", e.Machine.Arch}, {"cpu", e.Machine.CPU}, {"measure", string(e.Method.Measure)}} {
		if pair[1] != "" {
			line.Config = append(line.Config, benchfmt.Config{Key: pair[0], Value: []byte(oneLine(pair[1])), File: true})
		}
	}
	out.WriteString("A name that states no guarantee has the guarantee none.\n")
	out.WriteString("Unit records/s better=higher\nUnit records/cpu-s better=higher\n")
	w := benchfmt.NewWriter(&out)
	for _, c := range f.Cells {
		line.Name = benchmarkName("Millrace", c)
		for _, run := range c.Runs {
			line.Values = []benchfmt.Value{{Value: run.Rate(), Unit: "records/s"}}
			if l := run.Window.Latency; l != nil {
				line.Values = append(line.Values, benchfmt.Value{Value: l.P50 / 1000, Unit: "p50-sec"}, benchfmt.Value{Value: l.P99 / 1000, Unit: "p99-sec"})
			}
			if cpu := run.Window.CPUSeconds; cpu > 0 {
				line.Values = append(line.Values, benchfmt.Value{Value: float64(run.Window.Records) / cpu, Unit: "records/cpu-s"})
			}
			if peak := run.Result.PeakRSSBytes; peak > 0 {
				line.Values = append(line.Values, benchfmt.Value{Value: float64(peak), Unit: "peak-RSS-B"})
			}
			_ = w.Write(line) // a Builder does not fail
		}
		writeFaults(w, line, c)
	}
	return out.String()
}

// writeFaults writes a line for each fault that struck, and one for the whole test.
func writeFaults(w *benchfmt.Writer, line *benchfmt.Result, c *results.Cell) {
	test := c.Hurt.Faults()
	if test == nil {
		return
	}
	for i, e := range test.Faults {
		line.Name, line.Values = benchmarkName("Fault", c, fmt.Sprintf("fault=%d:%s", i+1, e.Kind)), nil
		add := func(x *float64, perSecond float64, unit string) {
			if x != nil {
				line.Values = append(line.Values, benchfmt.Value{Value: *x / perSecond, Unit: unit})
			}
		}
		add(e.FirstResult, 1, "first-result-sec")
		add(e.BacklogGone, 1, "backlog-gone-sec")
		if add(e.LatencyPeakMs, 1000, "latency-peak-sec"); line.Values != nil {
			_ = w.Write(line)
		}
	}
	line.Name, line.Values = benchmarkName("FaultTest", c), []benchfmt.Value{{Unit: "ended"}}
	if test.Ended != "" {
		line.Values[0].Value = 1
	}
	if d := test.Damage; d != nil {
		line.Values = append(line.Values, benchfmt.Value{Value: float64(d.Missing), Unit: "missing"},
			benchfmt.Value{Value: float64(d.Repeated), Unit: "repeated"}, benchfmt.Value{Value: float64(d.Unexpected), Unit: "unexpected"})
	}
	_ = w.Write(line)
}

// breaksName is what would end a name or one of its parts, or be taken for GOMAXPROCS at its end.
var breaksName = regexp.MustCompile(`[\s\p{Z}\p{C}/]|-(\d+$)`)

func benchmarkName(base string, c *results.Cell, more ...string) benchfmt.Name {
	parts := []string{base, "app=" + c.App, "engine=" + c.Engine}
	if c.Role != results.Subject {
		parts = append(parts, "role="+string(c.Role))
	}
	if parts = append(parts, c.Differences()...); c.Guarantee != engine.NoGuarantee {
		parts = append(parts, "guarantee="+string(c.Guarantee))
	}
	parts = append(parts, more...)
	for i, part := range parts {
		parts[i] = breaksName.ReplaceAllString(part, "_$1")
	}
	return benchfmt.Name(strings.Join(parts, "/"))
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
