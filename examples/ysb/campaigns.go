package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/spout"
)

var (
	campaignsPath = config.Path("campaigns.path", "lines of `{\"<ad>\": \"<campaign>\"}`, as in the benchmark's ad-to-campaign-ids.txt; made from the seed if unset")
	campaignCount = config.Int("campaigns.count", 100, config.Between(1, 10_000), "how many campaigns are made")
	adsEach       = config.Int("campaigns.ads", 10, config.Between(1, 100), "the advertisements of each that is made")
)

// campaigns is the table that the original keeps in Redis. The join and the generator share it, and only read it.
type campaigns struct {
	of  map[string]string // by advertisement
	ads []string
}

func loadCampaigns(cfg config.Scope) *campaigns {
	of := map[string]string{}
	if path := campaignsPath.Get(cfg); path == "" {
		random, ads := generator.Fixed(cfg), adsEach.Get(cfg)
		for _, campaign := range newIDs(random, campaignCount.Get(cfg)) {
			for _, ad := range newIDs(random, ads) {
				of[ad] = campaign
			}
		}
	} else if err := readCampaigns(path, of); err != nil {
		campaignsPath.Fail(cfg, "which does not load: %w", err)
	}
	return &campaigns{of: of, ads: slices.Sorted(maps.Keys(of))}
}

func readCampaigns(path string, of map[string]string) error {
	err := spout.EachLine(path, func(line string, _ int) error {
		var entries map[string]string
		err := json.Unmarshal([]byte(line), &entries)
		maps.Copy(of, entries)
		return err
	})
	if err == nil && len(of) == 0 {
		return errors.New("it names no advertisement")
	}
	return err
}

// newIDs returns n random identifiers in the form of a UUID.
func newIDs(random *rand.Rand, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<16), random.IntN(1<<16), random.Int64N(1<<48))
	}
	return ids
}
