package bargainindex

import (
	"math"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

var stockCount = config.Int("generator.symbols", 500, config.Between(1, generator.MaxKeys), "the number of stocks")

func init() {
	settings := []config.Declared{stockCount, generator.EvenSkew}
	generator.Register(config.Part{
		Name: "TradeGenerator", Summary: "ten trades a second, about each stock's level; 1,000,000 of them as a rule", Settings: settings,
	}, ticksAt(1))
	generator.Register(config.Part{
		Name: "QuoteGenerator", Summary: "ten quotes a second, about 0.2% above each stock's level; 1,000,000 of them as a rule", Settings: settings,
	}, ticksAt(1.002))
}

const (
	tickEvery = 100   // ms
	deviation = 0.002 // of a price, as a share of its level
)

// ticksAt returns a generator whose mean price is a multiple of each stock's level.
func ticksAt(multiple float64) generator.New[record.Tick] {
	return func(cfg config.Scope) generator.Generator[record.Tick] {
		levels, fixed := make([]record.Tick, stockCount.Get(cfg)), generator.Fixed(cfg)
		for i := range levels {
			levels[i] = record.Tick{Stock: "S" + strconv.Itoa(i+1), Price: 10 + float64(190*fixed.Float64())}
		}
		keys := generator.NewKeys(cfg, len(levels))
		return generator.Generator[record.Tick]{UsualCount: 1_000_000, Start: func(task generator.Task) func(*record.Tick) bool {
			now := record.Time(time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC).UnixMilli())
			return func(t *record.Tick) bool {
				level := &levels[keys.Draw(task.Rand)]
				price := level.Price * (multiple + float64(deviation*task.Rand.NormFloat64()))
				*t = record.Tick{Stock: level.Stock, Price: math.Round(100*price) / 100, Volume: 100 * (1 + task.Rand.Int64N(10)), Date: now}
				now += tickEvery
				return true
			}
		}}
	}
}
