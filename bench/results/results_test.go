package results_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench/results"
)

// The folder testdata/format1 was written by the first build of format 1. Never
// remake it: users have such folders, and every later build must open them whole.
const format1 = "testdata/format1"

func TestFormat1OpensWhole(t *testing.T) {
	paths, _ := filepath.Glob(format1 + "/*/runs/*.json")
	experiments, _ := filepath.Glob(format1 + "/*/experiment.json")
	for _, path := range append(paths, experiments...) {
		var typed, stored, kept any = &results.Run{}, nil, nil
		if filepath.Base(path) == "experiment.json" {
			typed = &results.Experiment{}
		}
		text, _ := os.ReadFile(path)
		if err := json.Unmarshal(text, typed); err != nil {
			t.Fatal(path, err)
		}
		again, _ := json.Marshal(typed)
		if json.Unmarshal(text, &stored) != nil || json.Unmarshal(again, &kept) != nil || !holds(kept, stored) {
			t.Errorf("reading %s loses something:\n%s", path, again)
		}
	}
	for _, name := range []string{"compare", "sustain"} {
		f, err := results.Read(filepath.Join(format1, name))
		if err != nil || len(f.Damaged) > 0 || len(f.Cells) == 0 {
			t.Fatal(err, f)
		}
		for _, c := range f.Cells {
			if c.Status != results.OK || c.Throughput == nil || c.P99 == nil || c.PerCPUSecond == nil || c.PeakRSSBytes == nil || c.InOneJVM != (c.Engine != "go") {
				t.Errorf("%s is read as %+v", c.Key, c)
			}
		}
	}
}

// holds reports whether a JSON value has all that another has.
func holds(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		members, _ := whole.(map[string]any)
		for name, value := range part {
			if !holds(members[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		for i := range part {
			if len(items) != len(part) || !holds(items[i], part[i]) {
				return false
			}
		}
		return true
	}
	return whole == part
}

func TestADamagedFileIsNamedAndTheOthersAreRead(t *testing.T) {
	timed, _ := filepath.Glob(format1 + "/compare/runs/*.1.json")
	good, _ := os.ReadFile(timed[0])
	whole, _ := results.Read(format1 + "/compare")
	edited := func(old, with string) []byte { return bytes.Replace(good, []byte(old), []byte(with), 1) }
	for cause, content := range map[string][]byte{
		"unexpected end":   good[:len(good)/2],
		"states no format": []byte("null"),
		"has format 2":     edited(`"format":1`, `"format":2`),
		"names no cell":    []byte(`{"format":1}`),
		"no figure":        edited(`"window"`, `"door"`),
		"graph is broken":  edited(`"to":1`, `"to":99`),
		"the same run":     good,
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "runs", "z.json")
		if os.CopyFS(dir, os.DirFS(format1+"/compare")) != nil || os.WriteFile(path, content, 0o600) != nil {
			t.Fatal("the folder could not be made")
		}
		f, err := results.Read(dir)
		if err != nil || len(f.Runs) != len(whole.Runs) || len(f.Damaged) != 1 {
			t.Fatalf("%s: %v, %v", cause, err, f)
		}
		if said := f.Damaged[0].Error(); !strings.Contains(said, path) || !strings.Contains(said, cause) {
			t.Errorf("%q lacks the path or %q", said, cause)
		}
	}
}

func TestACellWithoutItsVerifyingRunHasNoFigure(t *testing.T) {
	f, _ := results.Read(format1 + "/compare")
	if c := results.NewFolder(f.Experiment, f.Cells[0].Runs).Cells[0]; c.Status != results.Pending || c.Throughput != nil || c.Typical() != nil {
		t.Errorf("the cell is %+v", c)
	}
}

// The stated confidence and the test's level must be what they are in many seeded trials.
func TestIntervalsAndDifferencesErrAsOftenAsTheySay(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(runs int, median float64) *results.Figure {
		values := make([]float64, runs)
		for i := range values {
			values[i] = median * (1 + 0.03*random.NormFloat64())
		}
		return results.NewFigure(values...)
	}
	for _, runs := range []int{2, 3, 4, 6, 10} {
		var covered, falseAlarms, found float64
		for range trials {
			f := draw(runs, 100)
			if f.Low <= 100 && 100 <= f.High {
				covered++
			}
			if draw(runs, 100).Against(f).Real {
				falseAlarms++
			}
			if d := draw(runs, 80).Against(f); d.Real || runs < results.FewestToDiffer && d.TooFew {
				found++
			}
		}
		if stated := draw(runs, 100).Confidence; covered/trials < stated-0.03 || falseAlarms/trials > 0.06 || found/trials < 0.99 {
			t.Errorf("%d runs: %v intervals at %v hold the median, with %v false alarms and %v slowdowns found", runs, covered, stated, falseAlarms, found)
		}
	}
}
