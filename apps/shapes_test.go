package apps_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/internal/clitest"
)

// The tests in this file check that generators keep to their stated proportions.

const sampleSize = 40000

// sharesOf returns, for each trait that traits finds in a generator's lines, the share of lines that have it.
func sharesOf(t *testing.T, app string, traits func(number int, line string) map[string]bool) map[string]float64 {
	shares, number := map[string]float64{}, 0
	for line := range strings.Lines(clitest.Run(t, "generate", app, "--records", strconv.Itoa(sampleSize)).Want(0).Stdout) {
		for trait, has := range traits(number, strings.TrimSuffix(line, "\n")) {
			if has {
				shares[trait] += 1.0 / sampleSize
			}
		}
		number++
	}
	return shares
}

// wantShares allows each share to be off by a quarter of the way to 0 or to 1.
func wantShares(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for trait, share := range want {
		if math.Abs(got[trait]-share) > min(share, 1-share)/4+1e-9 {
			t.Errorf("%s: a share of %.4f, want about %v", trait, got[trait], share)
		}
	}
}

func TestAccessLogGeneratorsShape(t *testing.T) {
	t.Parallel()
	start, clients := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), map[string]bool{}
	shares := sharesOf(t, "log-processing", func(number int, line string) map[string]bool {
		words := strings.Fields(line)
		at, _ := time.Parse("[02/Jan/2006:15:04:05", words[3])
		behind := number/100 - int(at.Sub(start).Seconds())
		size, _ := strconv.Atoi(words[9])
		isNew := !clients[words[0]]
		clients[words[0]] = true
		return map[string]bool{
			words[8]: true, "on time": behind == 0, "too far off": behind < 0 || behind > 90,
			"over 4 KB": size > 4096, "304 with a body": words[8] == "304" && size > 0,
			"host": isNew && strings.HasPrefix(line, "host"), "IPv6": isNew && strings.Contains(words[0], ":"),
		}
	})
	distinct := float64(len(clients)) / sampleSize
	wantShares(t, shares, map[string]float64{
		"200": 0.8, "304": 0.12, "404": 0.04, "302": 0.03, "500": 0.01, "on time": 0.99, "too far off": 0,
		"over 4 KB": 0.44, "304 with a body": 0, "host": 0.03 * distinct, "IPv6": 0.02 * distinct,
	})
}

func TestClickStreamGeneratorsShape(t *testing.T) {
	t.Parallel()
	seen, addresses := map[string]bool{}, map[string]string{}
	wantShares(t, sharesOf(t, "click-analytics", func(_ int, line string) map[string]bool {
		pieces := strings.Split(line, `"`)
		address, client := pieces[3], pieces[11]
		traits := map[string]bool{"first visit": !seen[line], "top client": client == "c1", "moved": addresses[client] != "" && addresses[client] != address}
		seen[line], addresses[client] = true, address
		return traits
	}), map[string]float64{"first visit": 0.58, "top client": 0.102, "moved": 0})
}

func TestAdEventGeneratorsShape(t *testing.T) {
	t.Parallel()
	ads := map[string]string{}
	wantShares(t, sharesOf(t, "ads-analytics", func(_ int, line string) map[string]bool {
		columns := strings.Split(line, "\t")
		impressions, _ := strconv.Atoi(columns[1])
		place, ad := columns[7]+" "+columns[6], strings.Join(columns[2:6], " ")
		changed := ads[place] != "" && ads[place] != ad
		ads[place] = ad
		return map[string]bool{
			"once": impressions == 1, "twice": impressions == 2, "3 to 10 times": impressions >= 3 && impressions <= 10,
			"clicked": columns[0] != "0", "top query": columns[7] == "1", "first place": columns[6] == "1", "another ad": changed,
		}
	}), map[string]float64{"once": 0.85, "twice": 0.1, "3 to 10 times": 0.05, "clicked": 0.052, "top query": 0.095, "first place": 0.33, "another ad": 0})
}

func TestGeneratedTweetsGetEverySentiment(t *testing.T) {
	t.Parallel()
	path, counts := filepath.Join(t.TempDir(), "out"), map[string]int{}
	clitest.Run(t, "sa", "local", "--records", "2000", "--set", "sa.sink.path="+path, "--set", "sa.sink.formatter=JsonFormatter").Want(0)
	for _, line := range clitest.Lines(t, path+"*") {
		var verdict struct{ Sentiment string }
		if err := json.Unmarshal([]byte(line), &verdict); err != nil {
			t.Fatal(err)
		}
		counts[verdict.Sentiment]++
	}
	if min(counts["Positive"], counts["Negative"], counts["Neutral"]) < 300 {
		t.Errorf("the labels are %v, want each for 15%% or more", counts)
	}
}
