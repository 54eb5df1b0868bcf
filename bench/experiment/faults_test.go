package experiment_test

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func init() {
	// In a fault test alone, it drops a result of each delivery.
	forgetful := faulty{before: func(_ context.Context, run *engine.Run) error {
		if deliver := run.Recovery.Delivered; deliver != nil {
			run.Recovery.Delivered = func(d engine.Delivery) { deliver(engine.Delivery{Hashes: d.Hashes[1:]}) }
		}
		return nil
	}}
	engine.Register(config.Part{Name: "forgetful"}, func(config.Scope) engine.Engine { return forgetful })
}

func wantIn(t *testing.T, dir, name string, wants ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	for _, want := range wants {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v):\n%.3000s", name, want, err, text)
		}
	}
	return string(text)
}

func TestARefusedCellDoesNotEndTheRest(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	args := brief(out, "wc", "--engines=go,storm", "--control", "--baseline", "--experiment", clitest.File(t, "e.yaml", "guarantee: exactly-once"),
		"--set=topology.checkpoint_ms=3600000")
	clitest.Run(t, args...).Want(0, "REFUSED", "it gives at-least-once", "other guarantee: none", "may hold no checkpoint", "topology.guarantee=exactly-once")
	var got []string
	for _, c := range read(t, out).Cells {
		if got = append(got, string(c.Status)+" "+string(c.Guarantee)); c.Status == results.OK && c.Runs[0].Result.Guarantee != c.Guarantee {
			t.Errorf("%s ran under %s", c.Key, c.Runs[0].Result.Guarantee)
		}
	}
	if want := []string{"ok exactly-once", "refused exactly-once", "ok none", "ok exactly-once", "refused exactly-once"}; !slices.Equal(got, want) {
		t.Errorf("the cells are %q, want %q", got, want)
	}
	wantIn(t, out, "results.csv", ",refused,", ",exactly-once\n", ",none\n")
	wantIn(t, out, "results.md", "**refused**", "| exactly-once |", "its guarantee is none")
	wantIn(t, out, "results.bench", "engine=go/guarantee=exactly-once ", "role=baseline ")
	wantIn(t, out, "report.html", "REFUSED", "<dd>exactly-once, but for")
	clitest.Run(t, args...).Want(0, "going on from")
}

func TestAgainstFlagsAnotherGuarantee(t *testing.T) {
	t.Parallel()
	old := t.TempDir()
	clitest.Run(t, brief(old, "sd", "--repeats=4")...).Want(0)
	for _, run := range read(t, old).Runs { // as from before there were guarantees
		run.Guarantee, run.Result.Guarantee = "", ""
		if err := run.Save(old); err != nil {
			t.Fatal(err)
		}
	}
	flags := []string{"sd", "--repeats=4", "--tolerance=100", "--against", old}
	clitest.Run(t, brief(t.TempDir(), append(flags, "--guarantee=at-least-once")...)...).Want(0, "has the guarantee none in", "none before, at-least-once now")
	if o := clitest.Run(t, brief(t.TempDir(), flags...)...).Want(0); strings.Contains(o.Stdout, "other guarantee") {
		t.Error(o.Stdout)
	}
}

func TestEachSubjectGetsAFaultTest(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	args := brief(out, "wc", "--vary=topology.guarantee=none,exactly-once", "--baseline", "--fault=kill@0.5", "--fault=stall@1h", "--fault-rate=1000", "--fault-runtime=2")
	words := []string{"job ENDED", "first new result after", "latency peak", " 0 unexpected", "it never came", "at 1,000 records a second for 2 s"}
	clitest.Run(t, args...).Want(0, append(words, "[8/8]")...)
	cells := read(t, out).Cells
	none, base, exact := cells[0], cells[1], cells[2]
	if len(cells) != 3 || base.Hurt != nil || none.COST == 0 || exact.COST == 0 || !exact.OtherGuarantee || len(exact.Runs) != 1 {
		t.Errorf("the cells are %+v, %+v and %+v", none, base, exact)
	}
	if r := exact.Hurt.Result; r.Throughput != 0 || r.Records != 2000 || r.Faults.Damage.Missing != 0 || r.Faults.Damage.Repeated == 0 || none.Hurt.Faults().Damage.Missing == 0 {
		t.Errorf("the fault tests gave %+v and %+v", r, none.Hurt.Faults())
	}
	clitest.Run(t, "report", out).Want(0, words...)
	wantIn(t, out, "report.html", words...)
	wantIn(t, out, "results.md", words...)
	wantIn(t, out, "results.bench", "fault=1:kill 1 ", " first-result-sec", " 1 ended ", " 0 ended 0 missing")
	rows, err := csv.NewReader(strings.NewReader(wantIn(t, out, "faults.csv"))).ReadAll()
	if err != nil || len(rows) != 5 {
		t.Fatal(rows, err)
	}
	at := func(row int, column string) string { return rows[row][slices.Index(rows[0], column)] }
	if at(1, "ended") == "" || at(1, "first_result_seconds") != "" || at(3, "missing") != "0" || at(3, "first_result_seconds") == "" || at(4, "struck") != "false" {
		t.Errorf("the rows are %q", rows)
	}
	clitest.Run(t, args...).Want(0, "8 runs are there, and 0 are to make")
	clitest.Run(t, append(args, "--fault-rate=999")...).Want(2, "with another method")
}

func TestACellThatBreaksExactlyOnceLosesItsFigureForGood(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	args := brief(out, "wc", "--engines=forgetful", "--guarantee=exactly-once", "--fault=kill@0.1", "--fault-rate=1000", "--fault-runtime=0.3")
	clitest.Run(t, args...).Want(1, "WRONG", "though it was to be exactly-once")
	clitest.Run(t, args...).Want(1, "0 are to make")
	if c := read(t, out).Cells[0]; c.Throughput != nil || c.Hurt.Faults().Damage.Missing == 0 {
		t.Errorf("the cell is %+v", c)
	}
}

func TestBadGuaranteesAndFaultsAreFoundBeforeAnyRun(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--guarantee=twice": "exactly-once",
		"--guarantee=exactly-once --engines=storm --baseline": "it gives at-least-once",
		"--guarantee=none --vary=topology.guarantee=none":     "one or the other",
		"--fault=kill@1": "want --fault-rate and --fault-runtime",
		"--fault-rate=5": "want --fault with them",
		"--fault=kill:nobody@1 --fault-rate=5 --fault-runtime=2": "the fault test of word-count",
	} {
		clitest.Run(t, brief(t.TempDir(), strings.Fields("wc "+flags)...)...).Want(2, want)
	}
	clitest.Run(t, "sustain", "wc", "--engine=storm", "--guarantee=exactly-once").Want(2, "it gives at-least-once")
	clitest.Run(t, "sustain", "linear-road", "--at=1", "--engine=storm", "--guarantee=exactly-once").Want(2, "it gives at-least-once")
}
