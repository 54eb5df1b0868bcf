// Package trendingtopics answers: which hashtags are the most frequent just now?
//
// It counts the hashtags of tweets over a sliding window. The ranking is made
// in two steps: each of several tasks ranks its share, and one merges their lists.
//
//	spout -> topicExtractorBolt -word-> counterBolt -obj-> intermediateRankerBolt -global-> totalRankerBolt -> sink
package trendingtopics

import (
	"cmp"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	seconds       = config.Between(1, 1e9)
	countEvery    = config.Int("counter.frequency", 2, seconds, "seconds between the counter's reports")
	windowSeconds = config.Int("counter.window_length", 10, seconds, "seconds in the window, rounded down to a multiple of the counter's frequency").
			Or("counter.window").Or("storm.rolling_count.window_length").Unprefixed()
	rankEvery  = config.Int("iranker.frequency", 2, seconds, "seconds between the intermediate rankers' reports")
	mergeEvery = config.Int("tranker.frequency", 2, seconds, "seconds between the total ranker's reports")
	topK       = config.Int("topk", 10, config.Between(1, 100000), "the length of the ranking")
)

func init() {
	topology.Register(topology.App{
		Name:     "trending-topics",
		Prefix:   "tt",
		Summary:  "ranks the hashtags of tweets over a sliding window",
		Settings: []config.Declared{countEvery, windowSeconds, rankEvery, mergeEvery, topK},
		Wire:     wire,
	})
}

// Topic is one use of a hashtag.
type Topic struct {
	Word string `json:"word"`
}

// Ranked is a topic with its uses in a window.
type Ranked struct {
	Obj   string `json:"obj"`
	Count int64  `json:"count"`
}

// Count is a topic's uses in the window that ends at a time, in ms.
type Count struct {
	Ranked
	WindowEnd int64 `json:"window_end"`
}

// Ranking is the most used topics of a window, best first.
type Ranking struct {
	Rankings  []Ranked `json:"rankings"`
	Timestamp int64    `json:"timestamp"`
	WindowEnd int64    `json:"window_end"`
}

var (
	input       = spout.Spec{Parser: "JsonTweetParser", Generator: "TweetGenerator"}
	extractor   = topology.Component{Name: "topicExtractorBolt", Threads: "topic_extractor"}
	counter     = topology.Component{Name: "counterBolt", Threads: "counter", Ordered: true}
	shareRanker = topology.Component{Name: "intermediateRankerBolt", Threads: "iranker", Ordered: true}
	totalRanker = topology.Component{Name: "totalRankerBolt", Threads: "tranker", Ordered: true}

	byWord = topology.Field[Topic, string]("word")
)

func wire(t *topology.Topology) {
	window, share, total := settingsOf(t.Config)
	shares := shareRanker.Tasks(t)
	byShare := topology.By("obj", func(c *Count) topology.Group { return topology.TextGroup(c.Obj, shares) })

	tweets := spout.From[record.Tweet](t, input)
	topics := topology.Bolt(extractor, topology.Shuffle(tweets, extract))
	counts := topology.Bolt(counter, topology.Fields(topics, byWord, window.count), topology.OnTimer(window.report))
	lists := topology.Bolt(shareRanker, topology.Fields(counts, byShare.Kept(), share.addCount), topology.OnTimer(publish[topology.Group](share)))
	rankings := topology.Bolt(totalRanker, topology.Global(lists, total.addList), topology.OnTimer(publish[topology.Whole](total)))
	sink.To(sink.Spec{}, rankings)
}

func settingsOf(cfg config.Scope) (w window, share, total ranker) {
	ms := func(s config.Setting[int]) int64 { return 1000 * int64(s.Get(cfg)) }
	w = window{period: ms(countEvery)}
	if w.length = ms(windowSeconds) / w.period * w.period; w.length == 0 {
		windowSeconds.Fail(cfg, "want no less than the counter's frequency, %d", countEvery.Get(cfg))
	}
	share = ranker{k: topK.Get(cfg), period: ms(rankEvery), inputPeriod: w.period}
	return w, share, ranker{k: share.k, period: ms(mergeEvery), inputPeriod: share.period}
}

// extract emits each piece between white space that is a # and more.
func extract(tweet *record.Tweet, out *topology.Out[Topic]) {
	for text := tweet.Text; ; {
		start := strings.IndexByte(text, '#')
		if start < 0 {
			return
		}
		end := start + 1
		for end < len(text) && !isSpace(text[end]) {
			end++
		}
		if end > start+1 && (start == 0 || isSpace(text[start-1])) {
			out.Emit(Topic{text[start:end]})
		}
		text = text[end:]
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }

// window counts each topic at stream time, and reports on multiples of its period. Both are in ms.
type window struct{ period, length int64 }

func (w window) count(_ *Topic, uses *bolt.Slots, out *topology.Out[Count]) {
	end := out.NextMultiple(w.period)
	uses.Add(end)
	out.SetTimer(end)
}

func (w window) report(topic string, uses *bolt.Slots, out *topology.Out[Count]) {
	now := out.Time()
	out.Emit(Count{Ranked: Ranked{Obj: topic, Count: uses.Since(now - w.length)}, WindowEnd: now})
	if uses.Since(now+w.period-w.length) == 0 {
		out.Drop()
	} else {
		out.SetTimer(now + w.period)
	}
}

// ranker keeps the best k of what the step before it emitted last, and
// publishes that on multiples of its own period, until that step's next turn.
type ranker struct {
	k                   int
	period, inputPeriod int64 // ms
}

// list is the best of what came at one time.
type list struct {
	best      []Ranked
	came      int64
	windowEnd int64
}

func (r ranker) addCount(c *Count, l *list, out *topology.Out[Ranking]) {
	r.open(l, c.WindowEnd, out)
	l.best = bolt.Top(l.best, c.Ranked, r.k, better)
}

func (r ranker) addList(share *Ranking, l *list, out *topology.Out[Ranking]) {
	r.open(l, share.WindowEnd, out)
	for _, ranked := range share.Rankings {
		l.best = bolt.Top(l.best, ranked, r.k, better)
	}
}

// open starts the list afresh if the tuple in hand is the first of its time.
func (r ranker) open(l *list, windowEnd int64, out *topology.Out[Ranking]) {
	if l.came != out.Time() {
		*l = list{best: l.best[:0], came: out.Time(), windowEnd: windowEnd}
		out.SetTimer(out.NextMultiple(r.period))
	}
}

func publish[K comparable](r ranker) func(K, *list, *topology.Out[Ranking]) {
	return func(_ K, l *list, out *topology.Out[Ranking]) {
		if now := out.Time(); now <= l.came+r.inputPeriod {
			out.Emit(Ranking{Rankings: slices.Clone(l.best), Timestamp: now, WindowEnd: l.windowEnd})
			out.SetTimer(now + r.period)
		}
	}
}

// better puts the higher count first, and then the topic whose bytes sort first.
func better(a, b Ranked) int {
	if a.Count != b.Count {
		return cmp.Compare(b.Count, a.Count)
	}
	return strings.Compare(a.Obj, b.Obj)
}
