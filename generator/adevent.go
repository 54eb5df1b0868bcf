package generator

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

var (
	adQueries = config.Int("generator.queries", 20000, config.Between(1, MaxKeys), "queries, picked by a Zipf law")
	adCount   = config.Int("generator.ads", 5000, config.Between(1, MaxKeys), "advertisements; each query has three fixed ones")
)

func init() {
	Register(config.Part{
		Name:     "AdEventGenerator",
		Summary:  "search sessions of 1 to 10 impressions, with a fixed chance of a click for each advertisement",
		Settings: []config.Declared{adQueries, adCount, Skew},
	}, newAdSessions)
}

const adsOnPage = 3

// extraImpressions draws a session's impressions after its first: none (85%), one (10%), or 2 to 9.
var extraImpressions = NewWeighted(append([]float64{85, 10}, slices.Repeat([]float64{5.0 / 8}, 8)...)...)

type advertisement struct {
	record.AdPlacement
	clickChance float64
}

func newAdSessions(cfg config.Scope) Generator[record.AdSession] {
	fixed := Fixed(cfg)
	ads, pages := make([]advertisement, adCount.Get(cfg)), make([][adsOnPage]int32, adQueries.Get(cfg))
	for i := range ads {
		ads[i] = newAdvertisement(fixed, int64(i+1))
	}
	for i := range pages {
		pages[i] = pickAds(fixed, len(ads))
	}
	popularity := Zipf(len(pages), Skew.Get(cfg))
	return Generator[record.AdSession]{Start: func(task Task) func(*record.AdSession) bool {
		r := task.Rand
		return func(s *record.AdSession) bool {
			query, place := popularity.Draw(r), r.IntN(adsOnPage)
			ad := &ads[pages[query][place]]
			s.Clicks, s.Impressions, s.AdPlacement = 0, int64(1+extraImpressions.Draw(r)), ad.AdPlacement
			s.QueryID, s.Position, s.UserID = int64(query+1), int64(place+1), 1+r.Int64N(1<<24)
			for range s.Impressions {
				if r.Float64() < ad.clickChance {
					s.Clicks++
				}
			}
			return true
		}
	}}
}

func newAdvertisement(r *rand.Rand, id int64) advertisement {
	return advertisement{clickChance: 0.005 + float64(0.07*r.Float64()), AdPlacement: record.AdPlacement{
		DisplayURL: strconv.FormatUint(r.Uint64(), 10), AdID: id, AdvertiserID: 1 + r.Int64N(1<<15), Depth: adsOnPage,
		KeywordID: r.Int64N(1 << 20), TitleID: r.Int64N(1 << 22), DescriptionID: r.Int64N(1 << 22),
	}}
}

// pickAds returns a query's advertisements, which differ if there are enough.
func pickAds(r *rand.Rand, ads int) (page [adsOnPage]int32) {
	for place := 0; place < adsOnPage; {
		if page[place] = int32(r.IntN(ads)); place >= ads || !slices.Contains(page[:place], page[place]) {
			place++
		}
	}
	return page
}
