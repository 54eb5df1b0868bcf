package experiment_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/embedded"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

// faulty is the embedded engine with a fault.
type faulty struct {
	embedded.Engine
	before func(ctx context.Context, run *engine.Run) error
}

func (f faulty) Execute(ctx context.Context, run *engine.Run) error {
	if err := f.before(ctx, run); err != nil {
		return err
	}
	return f.Engine.Execute(ctx, run)
}

type losing struct{ task.Transport }

func (l losing) Send(p task.Parcel) {
	p.Tuples = p.Tuples.Slice(0, p.Tuples.Len()/2)
	l.Transport.Send(p)
}

var password = config.Text("broken.password", "", "").Unprefixed().Secret()

func init() {
	for name, e := range map[string]engine.Engine{
		"lossy":    embedded.Engine{Intercept: func(t task.Transport) task.Transport { return losing{t} }},
		"crashing": faulty{before: func(context.Context, *engine.Run) error { panic("out of order") }},
		"hanging":  faulty{before: func(ctx context.Context, _ *engine.Run) error { <-ctx.Done(); return ctx.Err() }},
		"untimeable": faulty{before: func(_ context.Context, run *engine.Run) error {
			if !run.Digests {
				return errors.New("no timing today")
			}
			return nil
		}},
	} {
		engine.Register(config.Part{Name: name, Settings: []config.Declared{password}}, func(config.Scope) engine.Engine { return e })
	}
}

// brief returns the arguments of a comparison that takes little time. Later flags win.
func brief(out string, args ...string) []string {
	return append([]string{
		"compare", "--out", out, "--range=500", "--repeats=1", "--warmup=0.02", "--window=0.03", "--control=false", "--baseline=false",
	}, args...)
}

func read(t *testing.T, dir string) *results.Folder {
	t.Helper()
	f, err := results.Read(dir)
	if err != nil || len(f.Damaged) > 0 {
		t.Fatal(err, f)
	}
	return f
}

func TestEveryCellIsVerifiedAndTimedOverTheSameRange(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	clitest.Run(t, brief(out, "wc", "sd", "--vary", "wc.generator.skew=0,2", "--set", "app.generator.seed=7", "--parallelism=2",
		"--control", "--baseline", "--tuned")...).Want(0, "[14/14]", " left")
	var names []string
	for _, c := range read(t, out).Cells {
		names = append(names, c.String())
		if c.Status != results.OK || !*c.Check.Result.Verified || c.Check.Result.Records <= 500 {
			t.Fatalf("%s is %s: %q", c.Key, c.Status, c.Notes)
		}
		run, fusion, cores := c.Runs[0], "forward", read(t, out).Experiment.Machine.Cores
		if c.Role == results.Baseline {
			fusion, cores = "keyed", 1
		}
		if r := run.Result; r.Plan.Fusion != fusion || r.Machine.Cores != cores || r.Verified != nil || r.Settings["topology.batch_size"] != "4096" {
			t.Errorf("%s ran as %+v", c.Key, r)
		}
		if run.Range != 500 || run.Window.Records < 500 || len(run.Window.Timeline) == 0 || len(run.Graph.Edges) == 0 || (c.COST > 0) == (c.Role == results.Control) {
			t.Errorf("%s has a range of %d, a COST of %v and the window %+v", c.Key, run.Range, c.COST, run.Window)
		}
		if s := run.Result.Settings; c.App == "word-count" && (s["wc.generator.skew"] != c.Varied["wc.generator.skew"] || s["wc.generator.seed"] != "7") {
			t.Errorf("%s has the settings %v", c.Key, s)
		}
	}
	if want := []string{
		"word-count on go (parallelism=2 wc.generator.skew=0)", "word-count on go (baseline wc.generator.skew=0)",
		"word-count on go (parallelism=2 wc.generator.skew=2)", "word-count on go (baseline wc.generator.skew=2)",
		"spike-detection on go (parallelism=2)", "spike-detection on go (baseline)", "pass-through on go (control parallelism=2)",
	}; !slices.Equal(names, want) {
		t.Errorf("the cells are %q, want %q", names, want)
	}
	for _, name := range []string{"results.csv", "results.md", "results.bench"} {
		if text, err := os.ReadFile(filepath.Join(out, name)); !strings.Contains(string(text), "spike-detection") {
			t.Errorf("%s holds %q (%v)", name, text, err)
		}
	}
}

func TestABadCellGetsNoFigureAndTheRestGoOn(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	// The first wrong engine works the answer out, and the later ones are held to it.
	o := clitest.Run(t, brief(out, "wc", "--engines=lossy,crashing,untimeable,go,lossy", "--set", "broken.password=hunter2")...).
		Want(1, "WRONG", "out of order", "no timing today")
	for i, c := range read(t, out).Cells {
		want := []results.Status{results.Wrong, results.Failed, results.Failed, results.OK, results.Wrong}[i]
		if c.Status != want || (c.Throughput != nil) != (want == results.OK) {
			t.Errorf("%s is %s with the figure %v, want %s", c.Key, c.Status, c.Throughput, want)
		}
	}
	top, _ := filepath.Glob(out + "/*.*")
	runs, _ := filepath.Glob(out + "/runs/*")
	for _, path := range append(top, runs...) {
		if text, _ := os.ReadFile(path); strings.Contains(string(text)+o.Stdout+o.Stderr, "hunter2") {
			t.Errorf("the secret is in %s or the output", path)
		}
	}
}

func TestARunThatHangsIsEnded(t *testing.T) {
	t.Parallel()
	clitest.Run(t, brief(t.TempDir(), "wc", "--engines=hanging", "--timeout=2")...).Want(1, "had not ended after 2 s")
}

func order(f *results.Folder) (names []string) {
	for _, run := range slices.SortedFunc(slices.Values(f.Runs), func(a, b *results.Run) int { return a.Started.Compare(b.Started) }) {
		names = append(names, string(rune('0'+run.Repeat))+run.Cell.Engine)
	}
	return names
}

func TestAnInterruptedExperimentGoesOnInTheSameOrder(t *testing.T) {
	t.Parallel()
	out, flags := t.TempDir(), []string{"sd", "--engines=go,go,go", "--repeats=3", "--seed=3"}
	cmd := clitest.Command(t, brief(out, flags...)...)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var said string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if said += lines.Text(); strings.HasPrefix(lines.Text(), "[4/12]") {
			_ = cmd.Process.Signal(os.Interrupt)
		}
	}
	if err := cmd.Wait(); err == nil || !strings.Contains(said, "the same command goes on") {
		t.Fatal(err, said)
	}
	before, resumed := len(read(t, out).Runs), time.Now()
	clitest.Run(t, brief(out, flags...)...).Want(0, "going on from", "[12/12]")
	whole := read(t, out)
	if kept := slices.DeleteFunc(slices.Clone(whole.Runs), func(r *results.Run) bool { return r.Started.After(resumed) }); before < 4 || len(kept) != before {
		t.Errorf("%d of %d runs were kept", len(kept), before)
	}

	// The stored command repeats the experiment.
	again := t.TempDir()
	clitest.Run(t, append(strings.Fields(whole.Experiment.Command)[1:], "--out", again)...).Want(0)
	got := order(whole)
	if !slices.Equal(got, order(read(t, again))) || slices.IsSorted(got) || !slices.IsSortedFunc(got, func(a, b string) int { return int(a[0]) - int(b[0]) }) {
		t.Errorf("the orders are %q and %q, want the same shuffled rounds", got, order(read(t, again)))
	}

	files, _ := filepath.Glob(out + "/runs/*.2.json")
	if err := os.Truncate(files[0], 100); err != nil {
		t.Fatal(err)
	}
	clitest.Run(t, brief(out, flags...)...).Want(0, files[0]+" is damaged", "1 are to make")
	clitest.Run(t, brief(out, append(flags, "--window=0.04")...)...).Want(2, "with another method")
	clitest.Run(t, brief(out, append(flags, "--config", clitest.File(t, "p", "sd.generator.seed=9"))...)...).Want(2, "with other settings")
	if n := len(read(t, out).Runs); n != 12 {
		t.Errorf("%d runs are left, want 12", n)
	}
}

func TestAgainstFailsOnARegressionAlone(t *testing.T) {
	t.Parallel()
	out, flags := t.TempDir(), []string{"sd", "--repeats=4"}
	clitest.Run(t, brief(out, flags...)...).Want(0)
	// The runs are given known speeds. As all are there, the command only compares.
	keep := func(dir string, rates ...int64) string {
		f := read(t, out)
		err := f.Experiment.Save(dir)
		for _, run := range f.Runs {
			if run.Repeat != results.Verifying {
				run.Window.Records, run.Window.Seconds = rates[run.Repeat-1], 1
			}
			err = errors.Join(err, run.Save(dir))
		}
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	flags = append(flags, "--against", keep(t.TempDir(), 1000, 1010, 990, 1005))
	clitest.Run(t, brief(keep(out, 800, 805, 795, 810), flags...)...).Want(1, "-20.0%", "has regressed")
	clitest.Run(t, brief(keep(out, 700, 1020, 800, 1002), flags...)...).Want(0, "none")
	clitest.Run(t, brief(keep(out, 970, 975, 980, 985), flags...)...).Want(0, "-2.5%")
	clitest.Run(t, brief(out, append(flags, "--tolerance=1")...)...).Want(1, "has regressed")
	clitest.Run(t, brief(keep(out, 1200, 1210, 1190, 1205), flags...)...).Want(0, "+20.0%")
	clitest.Run(t, brief(out, append(flags, "--repeats=3")...)...).Want(2, "want 4 on each side")
	clitest.Run(t, brief(out, append(flags, "--range=400")...)...).Want(2, "another measure, bound, range")
	clitest.Run(t, brief(out, append(flags, "--against", out)...)...).Want(2, "it is --out too")
}

func TestAnExperimentFile(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	file := clitest.File(t, "e.yaml", "\uFEFFapps: [sd]\r\nParallelism: [1, 2]\r\nrepeats: 9\r\nset:\r\n  - sd.generator.seed=5\r\n  - sd.generator.devices=3\r\n")
	clitest.Run(t, brief(out, "--experiment", file, "--set", "sd.generator.devices=4")...).Want(0)
	f := read(t, out)
	if s := f.Cells[1].Runs[0].Result.Settings; len(f.Runs) != 4 || s["sd.generator.seed"] != "5" || s["sd.generator.devices"] != "4" {
		t.Errorf("there are %d runs, with the settings %v", len(f.Runs), s)
	}
	if command := f.Experiment.Command; !strings.Contains(command, "compare sd ") || !strings.Contains(command, "--parallelism=1,2") || strings.Contains(command, file) {
		t.Errorf("the command is %s", command)
	}
}

func TestSustainFindsAndStoresARate(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	o := clitest.Run(t, "sustain", "sd", "--range=500", "--warmup=0.1", "--max-warmup=0.1", "--window=0.1", "--slo=10s", "--json", "--out", out).Want(0, "for longer: held")
	var run results.Run
	if err := json.Unmarshal([]byte(o.Stdout), &run); err != nil {
		t.Fatal(err)
	}
	if c := read(t, out).Cells[0]; c.Throughput.Median != run.Search.Rate || run.Result.Rate != run.Search.Rate || len(run.Search.Steps) < 3 {
		t.Errorf("the stored rate is %v, and the search %+v", c.Throughput.Median, run.Search)
	}
}

func TestFaultsAreFoundBeforeAnyRun(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"wrd-count":                         "did you mean word-count",
		"wc --engines=go,spark":             `"spark" is not an engine`,
		"wc --vary=wc.generator.skew=1,x":   `wc.generator.skew is "x"`,
		"wc --vary=wc.generator.skew":       "want KEY=A,B",
		"wc --vary=broken.password=a,b":     "is a secret",
		"wc --set=sd.generator.seed=1":      "not in the experiment",
		"wc --set=wc.spout.rate=5":          "pace its input",
		"wc --set=wc.spout.shape=sine":      "needs --rate",
		"wc --parallelism=1,0":              "--parallelism has 0",
		"wc --tuned=fast":                   `--tuned is "fast"`,
		"wc --input=-":                      "save it to a file",
		"wc --slo=1s":                       "want --measure sustain",
		"wc --max-warmup=0.01":              "want at least --warmup",
		"wc --cluster=flink=localhost:8081": `--cluster names the engine "flink"`,
		"--experiment=" + clitest.File(t, "e.toml", "engnes = ['go']"):     "did you mean engines",
		"--experiment=" + clitest.File(t, "e.json", `{"set": {"a": "b"}}`): "holds a table",
	} {
		out := filepath.Join(t.TempDir(), "out")
		clitest.Run(t, brief(out, strings.Fields(flags)...)...).Want(2, want)
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%s made its folder", flags)
		}
	}
}
