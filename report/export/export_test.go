package export_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report/export"
)

// folder has an application on three engines: at 100 to 103 records a second, at twice that, and wrong.
func folder(app string) *results.Folder {
	var runs []*results.Run
	for i, engine := range []string{"a", "b", "c"} {
		key := results.Key{App: app, Engine: engine, Varied: map[string]string{"path": "x y/z-2"}}
		runs = append(runs, &results.Run{Cell: key, Result: &bench.Result{Verified: new(engine != "c"), Mismatches: []string{"-1 | 2"}}})
		for repeat := range 4 {
			window := &results.Window{Steady: true, Seconds: 1, Records: int64((100 + repeat) * (i + 1))}
			runs = append(runs, &results.Run{Cell: key, Repeat: repeat + 1, Result: &bench.Result{}, Window: window})
		}
	}
	return results.NewFolder(results.Experiment{}, runs)
}

func TestCSVKeepsNamesText(t *testing.T) {
	for name, want := range map[string]string{"=1+1": "'=1+1", "\t@x": "'\t@x", "+1": "'+1", "a,\"b\"\n": "a,\"b\"\n"} {
		rows, err := csv.NewReader(strings.NewReader(export.CSV(folder(name)))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, row := range rows[1:] {
			for _, column := range []string{"app", "status", "records_per_second", "ratio_to_first_engine", "p99_ms", "notes"} {
				got = append(got, row[slices.Index(rows[0], column)])
			}
		}
		if !slices.Equal(got, []string{want, "ok", "101.5", "", "", "", want, "ok", "203", "2", "", "", want, "wrong", "", "", "", "'-1 | 2"}) {
			t.Errorf("the cells are %q", got)
		}
	}
}

func TestMarkdownKeepsNamesText(t *testing.T) {
	got := export.Markdown(folder("<script>|\n"))
	for _, want := range []string{`| \<script\>\| path=x y/z-2 | b | 203 | 200 to 206 (88%) | 4 | +100.0% |`, "| c | **wrong** |  |", `1. -1 \| 2`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}

func TestBenchstatReadsEachRun(t *testing.T) {
	var rates []float64
	for r := benchfmt.NewReader(strings.NewReader(export.Benchstat(folder("my app"))), ""); r.Scan(); {
		switch line := r.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Fatal(line)
		case *benchfmt.Result:
			if _, parts := line.Name.Parts(); len(parts) != 3 || string(parts[0]) != "/app=my_app" {
				t.Errorf("the name has the parts %q", parts)
			}
			rate, _ := line.Value("records/s")
			rates = append(rates, rate)
		}
	}
	if !slices.Equal(rates, []float64{100, 101, 102, 103, 200, 202, 204, 206}) {
		t.Errorf("the rates are %v", rates)
	}
}
