// Package bargainindex answers: which offers to sell a stock ask less than it has been fetching?
//
// It keeps each stock's volume-weighted average price (VWAP) from a stream of
// trades, and joins a stream of quotes to that. The quotes' spout comes first,
// so a quote sees the trades before its time and none of the same time.
//
//	quotesSpout -------------------stock-> bargainIndexBolt -stock-> sink
//	tradesSpout -stock-> vwapBolt -stock-/
package bargainindex

import (
	"errors"
	"math"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	period    = config.Choice("vwap.period", []string{"daily", "minutely", "hourly", "weekly", "monthly"}, "when the VWAP starts afresh, by the UTC calendar")
	window    = config.Int("vwap.window", 0, config.From(0), "from 1: average this many trades instead, and ignore the period")
	threshold = config.Float("bargainindex.threshold", 0.001, config.From(0), "the index that a quote must exceed")
)

func init() {
	topology.Register(topology.App{
		Name:     "bargain-index",
		Prefix:   "bi",
		Summary:  "reports quotes that ask less than their stock's volume-weighted average price",
		Settings: []config.Declared{period, window, threshold, symbols},
		Wire:     wire,
	})
}

// Average is a stock's VWAP after a trade.
type Average struct {
	Stock string  `json:"stock"`
	VWAP  float64 `json:"vwap"`
}

// Bargain is a quote below the VWAP.
type Bargain struct {
	Stock  string  `json:"stock"`
	Price  float64 `json:"price"`
	Volume int64   `json:"volume"`
	Index  float64 `json:"bargain_index"`
}

var (
	quoteInput = spout.Spec{Name: "quotesSpout", Key: "quotes", Parser: "StockQuotesParser", Generator: "QuoteGenerator"}
	tradeInput = spout.Spec{Name: "tradesSpout", Key: "trades", Parser: "StockQuotesParser", Generator: "TradeGenerator"}
	vwapBolt   = topology.Component{Name: "vwapBolt", Threads: "vwap", Ordered: true}
	indexBolt  = topology.Component{Name: "bargainIndexBolt", Threads: "bargainindex", Ordered: true}

	byStock   = topology.Field[record.Tick, string]("stock")
	byAverage = topology.Field[Average, string]("stock")
	byBargain = topology.Field[Bargain, string]("stock")
)

func wire(t *topology.Topology) {
	checkSettings(t)
	mean := averager{periodOf: periods[period.Get(t.Config)], window: window.Get(t.Config)}
	hunt := hunter{threshold: threshold.Get(t.Config)}

	quotes := spout.From[record.Tick](t, quoteInput)
	trades := spout.From[record.Tick](t, tradeInput)
	averages := topology.Bolt(vwapBolt, topology.Fields(trades, byStock, mean.average))
	bargains := topology.Bolt(indexBolt, topology.Fields(quotes, byStock, hunt.judge), topology.Fields(averages, byAverage.Kept(), keepLatest))
	sink.ByKey(sink.Spec{}, byBargain.Kept(), bargains)
}

func checkSettings(t *topology.Topology) {
	t.Config.Ignore("spout.fetcher", "spout.days", "spout.interval")
	t.Config.Config().Ignore("bargain.index.*")
	if quoteInput.IsSetUp(t) != tradeInput.IsSetUp(t) {
		t.Config.Fail(errors.New("only one of the two spouts is set up, want both bi.quotes.spout.* and bi.trades.spout.*, or --input quotes=PATH and --input trades=PATH"))
	}
}

var late = &topology.Tally{Name: "ticks left out as out of order", Advice: "the input must be sorted by time, not by stock"}

// counts reports whether a tick is in order and has a volume.
func counts(t *record.Tick, c *topology.Context) bool {
	if int64(t.Date) < c.Time() {
		c.Count(late)
		return false
	}
	return t.Volume > 0
}

// sums are the two parts of a VWAP: Σ price × volume, and Σ volume.
type sums struct{ worth, volume float64 }

func (s *sums) add(more sums) { s.worth, s.volume = s.worth+more.worth, s.volume+more.volume }

// trading is a stock's trades: the sums of a period, or else the last few.
type trading struct {
	sums
	period int64
	latest bolt.Window[sums]
}

type averager struct {
	periodOf func(ms int64) int64
	window   int
}

func (a averager) average(t *record.Tick, stock *trading, out *topology.Out[Average]) {
	if !counts(t, out.Context) {
		return
	}
	// The conversion rounds the product, so that processors with a fused multiply-add give the same.
	trade := sums{worth: float64(t.Price * float64(t.Volume)), volume: float64(t.Volume)}
	if a.window > 0 {
		stock.addToWindow(trade, a.window)
	} else {
		stock.addToPeriod(trade, a.periodOf(int64(t.Date)))
	}
	out.Emit(Average{Stock: t.Stock, VWAP: stock.worth / stock.volume})
}

func (t *trading) addToPeriod(trade sums, period int64) {
	if period != t.period {
		t.sums, t.period = sums{}, period
	}
	t.add(trade)
}

// addToWindow adds up afresh, so that a trade which has left leaves no rounding behind.
func (t *trading) addToWindow(trade sums, size int) {
	t.latest.Push(trade, size)
	t.sums = sums{}
	for i := range t.latest.Len() {
		t.add(t.latest.At(i))
	}
}

func keepLatest(a *Average, vwap *float64, _ *topology.Out[Bargain]) { *vwap = a.VWAP }

type hunter struct{ threshold float64 }

// judge meets a VWAP of 0, which no quote is below, until the stock has been traded.
func (h hunter) judge(q *record.Tick, vwap *float64, out *topology.Out[Bargain]) {
	if !counts(q, out.Context) {
		return
	}
	if index := bargainIndex(*vwap, q.Price, q.Volume); index > h.threshold {
		out.Emit(Bargain{Stock: q.Stock, Price: q.Price, Volume: q.Volume, Index: index})
	}
}

// bargainIndex is e^(vwap − price) × volume, but at most the largest float. It
// is 0 unless the price is below the VWAP by more than rounding could explain.
func bargainIndex(vwap, price float64, volume int64) float64 {
	if saving := vwap - price; saving > 1e-9*price {
		return min(math.Exp(saving)*float64(volume), math.MaxFloat64)
	}
	return 0
}
