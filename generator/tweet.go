package generator

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

var (
	tweetRate = config.Int("generator.rate", 1000, config.Between(1, 1e9), "tweets a second of event time")
	topics    = config.Int("generator.topics", 10000, config.Between(1, MaxKeys), "hashtags, picked by a Zipf law")
)

func init() {
	Register(config.Part{
		Name:     "TweetGenerator",
		Summary:  "tweets of 5 to 25 words, a few of them emotional, with hashtags whose ranking keeps changing",
		Settings: []config.Declared{tweetRate, topics, Skew},
	}, newTweets)
}

var (
	emotionalWords = strings.Fields(`
		admire adorable amazing awesome beautiful best bliss brave brilliant calm celebrate charming cheerful clever
		delight delighted eager elegant enjoy excellent excited fabulous fantastic friendly fun generous glad glorious
		good gorgeous grateful great happy honest hopeful joy kind laugh love lovely lucky nice perfect pleasant proud
		smile splendid success superb sweet terrific thankful win wonderful
		abuse afraid angry annoying anxious awful bad bitter boring broken cruel cry damage danger depressed dirty
		disaster disgusting dreadful evil fail failure fear furious gloomy greedy grief guilty hate horrible hostile
		hurt lonely lousy mess miserable nasty pain panic pathetic rude sad scared selfish shame sick stupid terrible
		tragic ugly unhappy useless worst wrong`)
	neutralWords = strings.Fields(`
		the a of to and in is it for on that with at this from by as are was be we you they our your their one two
		three today tomorrow morning evening week month year city street river train bus road house room table window
		door paper book phone screen camera coffee bread water music film news report meeting office school market
		station airport weather rain wind cloud people team group town country picture video story page line number
		list note walk read write watch see hear say tell ask come go take bring move start finish after before under
		over between near around again here there now then when where which about into through during while`)
	hashtagCounts = NewWeighted(50, 30, 15, 5)
)

const trendLasts = 20_000 // ms

func newTweets(cfg config.Scope) Generator[record.Tweet] {
	names := Words(Fixed(cfg), topics.Get(cfg), 4, 12)
	popularity, rate, seed := Zipf(len(names), Skew.Get(cfg)), int64(tweetRate.Get(cfg)), Seed.Get(cfg)
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	return Generator[record.Tweet]{Start: func(task Task) func(*record.Tweet) bool {
		var (
			arena topology.Arena
			text  []byte
			trend string
		)
		number, period := int64(task.Index), int64(-1)
		return func(t *record.Tweet) bool {
			elapsed := number * 1000 / rate
			if elapsed/trendLasts != period {
				period = elapsed / trendLasts
				trend = names[Sequence(seed, ^uint64(period)).IntN(len(names))]
			}
			text = appendSentence(text[:0], task.Rand)
			for range hashtagCounts.Draw(task.Rand) {
				topic := trend
				if task.Rand.IntN(5) > 0 {
					topic = names[popularity.Draw(task.Rand)]
				}
				text = append(append(text, " #"...), topic...)
			}
			t.Text, t.Timestamp = arena.Text(text[1:]), record.Time(start+elapsed)
			t.ID = arena.Text(strconv.AppendInt(text[:0], number+1, 10))
			number += int64(task.Tasks)
			return true
		}
	}}
}

// appendSentence appends 5 to 25 words, each after a space.
func appendSentence(text []byte, r *rand.Rand) []byte {
	for range 5 + r.IntN(21) {
		draw := r.Uint64() // its parts decide the list, the word, a capital and a mark
		words := neutralWords
		if (draw&0xffff)%12 == 0 {
			words = emotionalWords
		}
		first := len(text) + 1
		text = append(append(text, ' '), words[(draw>>32)*uint64(len(words))>>32]...)
		if draw>>16&15 == 0 {
			text[first] -= 'a' - 'A'
		}
		if draw>>20&15 == 0 {
			text = append(text, ".,!?"[draw>>24&3])
		}
	}
	return text
}
