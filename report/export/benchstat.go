package export

import (
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/millrace-bench/millrace/bench/results"
)

// Benchstat returns Go's benchmark format, with a line for each timed run.
func Benchstat(f *results.Folder) string {
	var out strings.Builder
	e := f.Experiment
	line := &benchfmt.Result{Iters: 1}
	for _, pair := range [][2]string{{"goos", e.Machine.OS}, {"goarch", e.Machine.Arch}, {"cpu", e.Machine.CPU}, {"measure", string(e.Method.Measure)}} {
		if pair[1] != "" {
			line.Config = append(line.Config, benchfmt.Config{Key: pair[0], Value: []byte(oneLine(pair[1])), File: true})
		}
	}
	out.WriteString("Unit records/s better=higher\nUnit records/cpu-s better=higher\n")
	w := benchfmt.NewWriter(&out)
	for _, c := range f.Cells {
		line.Name = benchmarkName(c.Key)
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
	}
	return out.String()
}

// breaksName is what would end a name or one of its parts, or be taken for GOMAXPROCS at its end.
var breaksName = regexp.MustCompile(`[\s\p{Z}\p{C}/]|-(\d+$)`)

func benchmarkName(key results.Key) benchfmt.Name {
	parts := []string{"Millrace", "app=" + key.App, "engine=" + key.Engine}
	if key.Role != results.Subject {
		parts = append(parts, "role="+string(key.Role))
	}
	parts = append(parts, key.Differences()...)
	for i, part := range parts {
		parts[i] = breaksName.ReplaceAllString(part, "_$1")
	}
	return benchfmt.Name(strings.Join(parts, "/"))
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
