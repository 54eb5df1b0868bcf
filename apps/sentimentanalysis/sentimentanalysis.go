// Package sentimentanalysis answers: is this tweet positive, negative or neutral?
//
// It adds up the values that a word list gives to the tweet's words, or asks
// which label's character model makes the tweet likeliest. It keeps no state:
// one tweet in, one result out.
//
//	spout -> classifierBolt -> sink
package sentimentanalysis

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	method       = config.Choice("classifier.type", []string{"basic", "lingpipe", "ngram"}, "a word list, or under either other name a character model")
	wordListPath = config.Path("classifier.basic.path", "a word list in AFINN's format; without it, VADER's")
	trainingPath = config.Path("classifier.lingpipe.path", "labelled texts to train the character model on; without it, the word list")
	order        = config.Int("classifier.ngram.order", 2, config.Between(1, 8), "the characters in the model's longest sequences")
)

func init() {
	topology.Register(topology.App{
		Name:     "sentiment-analysis",
		Prefix:   "sa",
		Summary:  "labels tweets as positive, negative or neutral",
		Settings: []config.Declared{method, wordListPath, trainingPath, order},
		Wire:     wire,
	})
}

// Verdict is a tweet with its label, and the classifier's score for that.
type Verdict struct {
	record.Tweet
	Sentiment string  `json:"sentiment"`
	Score     float64 `json:"score"`
}

// label is a sentiment. Of labels that score the same, the first wins.
type label uint8

const (
	neutral label = iota
	negative
	positive
	labels
)

var sentiments = [labels]string{"Neutral", "Negative", "Positive"}

var (
	input      = spout.Spec{Parser: "JsonTweetParser", Generator: "TweetGenerator"}
	classifier = topology.Component{Name: "classifierBolt", Threads: "classifier"}
)

func wire(t *topology.Topology) {
	tweets := spout.From[record.Tweet](t, input)
	verdicts := topology.Bolt(classifier, topology.Shuffle(tweets, handlerOf(t)))
	sink.To(sink.Spec{}, verdicts)
}

func handlerOf(t *topology.Topology) func(*record.Tweet, *topology.Out[Verdict]) {
	if method.Get(t.Config) == "basic" {
		return byWords(newLexicon(wordListOf(t.Config)))
	}
	return byCharacters(train(examplesOf(t), order.Get(t.Config)))
}

func byWords(l *lexicon) func(*record.Tweet, *topology.Out[Verdict]) {
	return func(tweet *record.Tweet, out *topology.Out[Verdict]) {
		sum := l.sum(tweet.Text, topology.Scratch[folded](out.Context))
		out.Emit(Verdict{Tweet: *tweet, Sentiment: sentiments[labelOf(sum, 1)], Score: float64(sum) / wholePoint})
	}
}

func byCharacters(m *model) func(*record.Tweet, *topology.Out[Verdict]) {
	return func(tweet *record.Tweet, out *topology.Out[Verdict]) {
		winner, score := m.classify(tweet.Text)
		out.Emit(Verdict{Tweet: *tweet, Sentiment: sentiments[winner], Score: score})
	}
}

// labelOf is neutral for a value that is nearer to 0 than least.
func labelOf(value, least thousandths) label {
	switch {
	case value >= least:
		return positive
	case value <= -least:
		return negative
	}
	return neutral
}
