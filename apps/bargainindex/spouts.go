package bargainindex

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var symbols = config.List(config.Text("spout.symbols", "", "the downloads to read; all if unset"), "")

func init() {
	settings := []config.Declared{spout.Path, symbols}
	spout.RegisterRecords(config.Part{
		Name: "StockPriceSpout", Summary: "bargain-index: the bars of downloaded price histories, as both trades and quotes", Settings: settings,
	}, func(setup *spout.Setup) spout.OpenRecords[record.Tick] { return openBars(setup, false) })
	spout.RegisterRecords(config.Part{
		Name: "TradeQuoteSimulatedSpout", Summary: "bargain-index: those bars as trades, with a random offer two minutes after each", Settings: settings,
	}, func(setup *spout.Setup) spout.OpenRecords[record.Tick] {
		return openBars(setup, setup.Spec == quoteInput)
	})
}

func openBars(setup *spout.Setup, asOffers bool) spout.OpenRecords[record.Tick] {
	path, wanted, seed := setup.Path(), symbols.Get(setup.Config), generator.Seed.Get(setup.Config)
	if path == "" {
		spout.Path.Fail(setup.Topology.Config, "want a file or folder of price histories: nothing is fetched, so download a SYMBOL.csv with Date, Open, High, Low, Close and Volume for each stock")
	}
	return func(env topology.Env) (func(*record.Tick) bool, error) {
		files, err := listDownloads(path)
		if err != nil {
			return nil, setup.PathError(err)
		}
		if files, err = pickDownloads(files, wanted); err != nil {
			return nil, err
		}
		bars, err := readDownloads(files, env)
		if err != nil {
			return nil, setup.PathError(err)
		}
		draws := bolt.SplitMix64(seed)
		return func(t *record.Tick) bool {
			if len(bars) == 0 {
				return false
			}
			if *t, bars = bars[0], bars[1:]; asOffers {
				*t = offer(*t, draws.Unit(), draws.Unit())
			}
			return true
		}, nil
	}
}

// offer makes a quote out of a bar and two draws from 0 to 1. The conversions
// round each product, so that processors with a fused multiply-add give the same.
func offer(bar record.Tick, u, v float64) record.Tick {
	return record.Tick{
		Stock: bar.Stock, Date: bar.Date + 2*minute,
		Price: bar.Price * (0.9 + float64(0.2*u)), Volume: int64(float64(bar.Volume) * (0.1 + float64(0.7*v))),
	}
}
