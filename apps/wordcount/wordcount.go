// Package wordcount answers: how often has each word occurred so far?
//
// It cuts lines of text into words, and emits every word with its running
// count. It does little work for a tuple and turns one record into about ten,
// so it mostly measures how cheaply an engine moves tuples.
//
//	spout -> splitSentence -word-> wordCount -> sink
package wordcount

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var mode = config.Choice("splitter.mode", bolt.WordModes, bolt.WordModeSummary)

func init() {
	topology.Register(topology.App{
		Name:     "word-count",
		Prefix:   "wc",
		Summary:  "keeps a running count of each word of a text",
		Settings: []config.Declared{mode},
		Wire:     wire,
	})
}

// Word is one occurrence of a word.
type Word struct {
	Word string `json:"word"`
}

// Count is a word's occurrences so far, the latest included.
type Count struct {
	Word  string `json:"word"`
	Count int64  `json:"count"`
}

var (
	input    = spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"}
	splitter = topology.Component{Name: "splitSentence", Threads: "splitter"}
	counter  = topology.Component{Name: "wordCount", Threads: "counter"}

	byWord = topology.Field[Word, string]("word")
)

func wire(t *topology.Topology) {
	lines := spout.From[record.Text](t, input)
	words := topology.Bolt(splitter, topology.Shuffle(lines, cutter(bolt.Cutters[mode.Get(t.Config)]).split))
	counts := topology.Bolt(counter, topology.Fields(words, byWord, count))
	sink.To(sink.Spec{}, counts)
}

type cutter bolt.Cutter

func (cut cutter) split(line *record.Text, out *topology.Out[Word]) {
	words := topology.Scratch[[]string](out.Context)
	for rest := line.Text; rest != ""; {
		*words, rest = cut(rest, (*words)[:0])
		for _, word := range *words {
			out.Emit(Word{word})
		}
	}
}

func count(w *Word, seen *int64, out *topology.Out[Count]) {
	*seen++
	out.Emit(Count{Word: w.Word, Count: *seen})
}
