package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

// table writes a table of campaigns, and returns the setting that names it.
func table(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "ad-to-campaign-ids.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return "ysb.campaigns.path=" + path
}

const threeAds = `{ "a": "X"}` + "\n" + `{ "b": "X"}` + "\r\n" + `{ "c": "Y"}`

func TestViewsAreCountedByCampaignAndWindow(t *testing.T) {
	var input strings.Builder
	for _, event := range []string{"a view 0", "b view 9999", "c click 9999", "c view 10000", "a view 9000", "z view 10001", "a view 35000", "a view soon"} {
		f := strings.Fields(event)
		fmt.Fprintf(&input, `{"user_id": "u", "ad_id": %q, "event_type": %q, "event_time": %q}`+"\n", f[0], f[1], f[2])
	}
	for lateness, lost := range map[int]int64{0: 1, 1: 0} {
		got := testkit.Run(t, testkit.Job{App: "ysb", Input: input.String(), Set: []string{table(t, threeAds), fmt.Sprint("ysb.window.lateness=", lateness)}})
		testkit.SameRows(t, got.Rows(""), []string{
			fmt.Sprintf(`{"campaign_id":"X","window":0,"seen_count":%d}`, 3-lost),
			`{"campaign_id":"Y","window":10000,"seen_count":1}`,
			`{"campaign_id":"X","window":30000,"seen_count":1}`,
		})
		if got.Counted(late) != lost || got.Counted(unknownAds) != 1 || got.Counted(topology.Unreadable) != 1 {
			t.Errorf("a lateness of %d s gives %q", lateness, got.Remarks())
		}
	}
}

// The command writes the events, and a plain loop over that text gives the answer.
func TestGeneratedEventsGiveThePlainCounts(t *testing.T) {
	settings := []string{table(t, threeAds), "ysb.generator.event_rate=100"}
	var text, faults strings.Builder
	if cli.Main([]string{"generate", "ysb", "--records", "9000", "--set", settings[0], "--set", settings[1]}, nil, &text, &faults) != 0 {
		t.Fatal(faults.String())
	}
	want := map[Views]int64{}
	for line := range strings.Lines(text.String()) {
		var e Event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		if e.EventType == "view" {
			want[Views{CampaignID: map[string]string{"a": "X", "b": "X", "c": "Y"}[e.AdID], Window: int64(e.EventTime) / 10000 * 10000}]++
		}
	}
	for _, job := range []testkit.Job{{Records: 9000}, {Input: text.String(), Parallelism: 3}} {
		job.App, job.Set = "yahoo-streaming", settings
		got := map[Views]int64{}
		results := testkit.Results[Views](testkit.Run(t, job), "")
		for _, v := range results {
			got[Views{CampaignID: v.CampaignID, Window: v.Window}] = v.Count
		}
		if len(results) != 2*9 || !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", results, want)
		}
	}
}

func TestTheUsualTableHasAHundredCampaigns(t *testing.T) {
	if got := testkit.Run(t, testkit.Job{App: "ysb", Records: 20000}); len(got.Rows("")) != 100 || len(got.Tallies) > 0 {
		t.Errorf("one window has %d results and %q, want 100 and nothing left out", len(got.Rows("")), got.Remarks())
	}
}

func TestABadTableIsRefused(t *testing.T) {
	testkit.Refused(t, testkit.Job{App: "ysb", Set: []string{table(t, "a,X")}}, "ad-to-campaign-ids.txt:1")
	testkit.Refused(t, testkit.Job{App: "ysb", Set: []string{table(t, "")}}, "no advertisement")
}
