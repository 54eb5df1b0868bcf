package apps_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

// The tests in this file check that applications find what their generators plant.

// resultsOf runs an application, and returns the results of the sink whose keys start with sink.
func resultsOf[T any](t *testing.T, sink string, args ...string) []T {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	clitest.Run(t, append(args, "--set", sink+".path="+path, "--set", sink+".formatter=JsonFormatter")...).Want(0)
	var results []T
	if err := json.Unmarshal([]byte("["+strings.Join(clitest.Lines(t, path+"*"), ",")+"]"), &results); err != nil {
		t.Fatal(err)
	}
	return results
}

func TestSpamFilterLearnsToMarkTheSpam(t *testing.T) {
	t.Parallel()
	// Mails to judge come a tenth as fast, so the last 250 of them meet over 5,000 training mails.
	for share, want := range map[string][2]int{"1": {225, 250}, "0": {0, 2}} {
		mails := clitest.Run(t, "generate", "sf", "--spout", "analysis", "--records", "750", "--set", "sf.generator.spam_prob="+share).Want(0).Stdout
		marked := 0
		for _, verdict := range resultsOf[struct {
			ID     int  `json:"id,string"`
			IsSpam bool `json:"is_spam"`
		}](t, "sf.sink", "sf", "local", "--input", "analysis="+clitest.File(t, "mails", mails), "--set", "sf.analysis.spout.logical_rate=100",
			"--set", "sf.training.spout.class=GeneratorSpout", "--set", "sf.generator.count=5000") {
			if verdict.ID > 500 && verdict.IsSpam {
				marked++
			}
		}
		if marked < want[0] || marked > want[1] {
			t.Errorf("with a spam share of %s, %d of 250 mails are marked, want %d to %d", share, marked, want[0], want[1])
		}
	}
}

func TestMadeUpMailsDoNotTrainTheFilterOfAFile(t *testing.T) {
	t.Parallel()
	if result := clitest.Verified(t, "sf", "--input", "analysis=../data/enron.json"); result.Records != 100 {
		t.Errorf("%d records, want the file's 100", result.Records)
	}
}

func TestTaxisMostlyMatchTheirRoads(t *testing.T) {
	t.Parallel()
	for _, roads := range []string{"tm.map_matcher.grid=20", "tm.map_matcher.shapefile=testdata/traffic-monitoring/cases/small/roads.geojson"} {
		speeds := resultsOf[struct {
			Speed int `json:"average_speed"`
		}](t, "tm.sink", "tm", "local", "--records", "20000", "--set", roads, "--set", "tm.generator.vehicles=20")
		shares := map[string]float64{"matched": float64(len(speeds)) / 20000}
		for _, s := range speeds {
			if s.Speed >= 25 && s.Speed <= 90 {
				shares["flowing"] += 1 / float64(len(speeds))
			}
		}
		if wantShares(t, shares, map[string]float64{"matched": 0.89}); shares["flowing"] < 0.7 || shares["flowing"] > 0.98 {
			t.Errorf("%s: a share of %.3f of the averages show no jam, want most but not all", roads, shares["flowing"])
		}
	}
}

func TestTelemarketersScoreHighAndPeopleLow(t *testing.T) {
	t.Parallel()
	scores := map[string][]float64{}
	for _, s := range resultsOf[struct {
		Caller string `json:"calling_number"`
		Score  float64
	}](t, "vs.sink", "vs", "local", "--records", "40000", "--set", "vs.generator.population=2000", "--set", "vs.key_groups=8") {
		scores[s.Caller] = append(scores[s.Caller], s.Score)
	}
	var high, low int
	for _, each := range scores {
		if last := each[len(each)-1]; len(each) > 100 && last > 6.5 {
			high++
		} else if last < 4 {
			low++
		}
	}
	if high != 4 || low < 1400 {
		t.Errorf("%d busy callers score high and %d others low, want the 4 telemarketers and most of the 1996 people", high, low)
	}
}

func TestCongestionLeadsToTollsAndAccidentsToAlerts(t *testing.T) {
	t.Parallel()
	charged := resultsOf[struct{ Time int }](t, "lr.assessment.sink", "lr", "local", "--set", "lr.generator.seconds=780")
	if len(charged) == 0 || charged[0].Time < 420 {
		t.Errorf("the first tolls are %v, want them after about 10 minutes", charged[:min(len(charged), 1)])
	}
	sinks := clitest.Run(t, "lr", "local", "--json", "--set", "lr.generator.seconds=10800").Want(0).Result().Sinks
	tolls, paid, alerts := sinks["toll"].Count, sinks["assessment"].Count, sinks["accident"].Count
	if tolls < 1.7e6 || tolls > 2.3e6 || paid < tolls*8/10 || alerts < 10_000 || alerts > 100_000 {
		t.Errorf("%d notifications, %d tolls paid and %d alerts, want 2 million, over 80%% of that, and some tens of thousands", tolls, paid, alerts)
	}
}

func TestAnExpresswaysTrafficIsTheSameOnAnyTask(t *testing.T) {
	t.Parallel()
	var digests []string
	for _, tasks := range []int{1, 2, 5} {
		result := clitest.Verified(t, "lr", "--set", "lr.generator.expressways=3", "--set", "lr.generator.seconds=200", "--set", "lr.spout.threads="+strconv.Itoa(tasks))
		digests = append(digests, fmt.Sprint(clitest.Digests(result)))
	}
	if len(slices.Compact(slices.Clone(digests))) > 1 {
		t.Errorf("the digests differ: %q", digests)
	}
}

func TestAHistorysBadLinesAreNamed(t *testing.T) {
	t.Parallel()
	run := func(history string) clitest.Outcome {
		return clitest.Run(t, "lr", "local", "--input", clitest.File(t, "input", "3,0,7,-1,0,-1,-1,-1,-1,1,-1,-1,-1,-1,5\n"),
			"--set", "lr.history.path="+clitest.File(t, "history", history), "--set", "lr.expenditure.sink.class=ConsoleSink", "--set", "lr.expenditure.sink.formatter=JsonFormatter")
	}
	run("\ufeffvid,day,xway,tolls\r\n7,5,0,2147483647\r\n\r\n7,5,0,-1\r\n 7, 5, 0, +3\r\n").
		Want(0, `"expenditure":2147483650`, "unreadable lines of the history: 1", "history:4: tolls is -1")
	run("").Want(2, "which is empty")
	run("7;5;0;42\n").Want(2, "lr.history.path", "it seems to use semicolons")
	clitest.Run(t, "lr", "local", "--set", "lr.history.path=missing").Want(1, "lr.history.path", "no such file")
}
