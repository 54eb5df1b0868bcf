package smartgrid

import (
	"math"
	"math/rand/v2"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

const maxPlugs = 10_000_000

var (
	some             = config.Between(1, maxPlugs)
	interval         = config.Int("generator.interval_seconds", 1, config.Between(1, 1e6), "seconds between rounds")
	houseCount       = config.Int("generator.houses.num", 10, some, "the number of houses")
	fewestHouseholds = config.Int("generator.households.min", 2, some, "the fewest households in a house")
	mostHouseholds   = config.Int("generator.households.max", 10, some, "the most households in a house")
	fewestPlugs      = config.Int("generator.plugs.min", 5, some, "the fewest plugs in a household")
	mostPlugs        = config.Int("generator.plugs.max", 20, some, "the most plugs in a household")
	peaks            = config.List(config.Float("generator.load.list", 0, config.Between(0, 1e9), "peak loads, in W"), "25,35,50,70,150,300,600,800,900,1200")
	oscillation      = config.Int("generator.load.oscillation", 10, config.Between(0, 1e9), "how far a load strays from its peak, in W")
	onProbability    = config.Float("generator.on.probability", 0.5, config.Between(0, 1), "the chance that a rested plug turns on in a round")
	spellLengths     = config.List(config.Int("generator.on.lengths", 1, seconds, "seconds that a plug stays on, or rests"), "600,900,1800,3600,5400,7200,108000")
)

func init() {
	generator.Register(config.Part{
		Name:    "SmartPlugGenerator",
		Summary: "rounds of each plug's load and work, as it turns on and off; 2,000,000 readings as a rule",
		Settings: []config.Declared{
			interval, houseCount, fewestHouseholds, mostHouseholds, fewestPlugs, mostPlugs, peaks, oscillation, onProbability, spellLengths, generator.EvenSkew,
		},
	}, newGenerator)
}

const firstRound = 1377993600 // 1 September 2013, in seconds

// appliance is what is plugged in to a plug.
type appliance struct {
	plug  record.Plug
	peak  float64
	on    bool
	until int64   // the second at which its spell, on or resting, ends
	work  float64 // in joules
}

// habits are how all appliances behave.
type habits struct {
	onChance    float64
	lengths     []int
	oscillation int
}

func newGenerator(cfg config.Scope) generator.Generator[record.PlugReading] {
	town, step := drawTown(cfg), int64(interval.Get(cfg))
	h := habits{onChance: onProbability.Get(cfg), lengths: spellLengths.Get(cfg), oscillation: oscillation.Get(cfg)}
	keys := generator.NewKeys(cfg, len(town))
	return generator.Generator[record.PlugReading]{UsualCount: 2_000_000, Start: func(task generator.Task) func(*record.PlugReading) bool {
		appliances := make([]appliance, len(town))
		for i, a := range town {
			a.on, a.until = task.Rand.Float64() < h.onChance, firstRound+1+task.Rand.Int64N(h.drawLength(task.Rand))
			appliances[i] = a
		}
		turn, now := 0, int64(firstRound) // each appliance has two turns a round
		var a *appliance
		return func(r *record.PlugReading) bool {
			if turn%2 == 0 {
				a = &appliances[keys.Turn(task.Rand, turn/2)]
			}
			*r = record.PlugReading{Timestamp: record.Time(now * second), Plug: a.plug}
			if turn%2 == 0 {
				r.Property, r.Value = record.PlugLoad, h.drawLoad(a, now, task.Rand)
				a.work += float64(r.Value * float64(step))
			} else {
				r.Property, r.Value = record.PlugWork, math.Round(a.work/3600)/1000
			}
			if turn++; turn == 2*len(appliances) {
				turn, now = 0, now+step
			}
			return true
		}
	}}
}

func (h *habits) drawLength(r *rand.Rand) int64 { return int64(h.lengths[r.IntN(len(h.lengths))]) }

func (h *habits) drawLoad(a *appliance, now int64, r *rand.Rand) float64 {
	if now >= a.until && (a.on || r.Float64() < h.onChance) {
		a.on, a.until = !a.on, now+h.drawLength(r)
	}
	if !a.on {
		return 0
	}
	return a.peak + float64(r.IntN(2*h.oscillation+1)-h.oscillation)
}

// drawTown returns all plugs with their peaks, which are the same in every task.
func drawTown(cfg config.Scope) (town []appliance) {
	fixed, loads := generator.Fixed(cfg), peaks.Get(cfg)
	houses, households, plugs := int64(houseCount.Get(cfg)), spanOf(cfg, fewestHouseholds, mostHouseholds), spanOf(cfg, fewestPlugs, mostPlugs)
	if float64(houses)*float64(households.most)*float64(plugs.most) > maxPlugs {
		houseCount.Fail(cfg, "want houses × households.max × plugs.max to be at most %d", maxPlugs)
		return nil
	}
	for house := range houses {
		for household := range households.draw(fixed) {
			for plug := range plugs.draw(fixed) {
				town = append(town, appliance{plug: record.Plug{HouseID: house, HouseholdID: household, PlugID: plug}, peak: loads[fixed.IntN(len(loads))]})
			}
		}
	}
	return town
}

type span struct{ fewest, most int64 }

func spanOf(cfg config.Scope, fewest, most config.Setting[int]) span {
	s := span{fewest: int64(fewest.Get(cfg)), most: int64(most.Get(cfg))}
	if s.most < s.fewest {
		most.Fail(cfg, "want no less than %s, %d", fewest.Key(cfg), s.fewest)
		s.fewest = s.most
	}
	return s
}

func (s span) draw(r *rand.Rand) int64 { return s.fewest + r.Int64N(s.most-s.fewest+1) }
