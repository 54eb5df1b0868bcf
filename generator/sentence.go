package generator

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

var vocabulary = config.Int("generator.vocabulary", 10000, config.Between(1, MaxKeys), "distinct words")

func init() {
	Register(config.Part{
		Name:     "RandomSentenceGenerator",
		Summary:  "lines of 5 to 15 made-up words, drawn by a Zipf law",
		Settings: []config.Declared{vocabulary, Skew},
	}, newSentences)
}

func newSentences(cfg config.Scope) Generator[record.Text] {
	words := Words(Fixed(cfg), vocabulary.Get(cfg), 2, 10)
	rank := Zipf(len(words), Skew.Get(cfg))
	return Generator[record.Text]{Start: func(task Task) func(*record.Text) bool {
		var arena topology.Arena
		var line []byte
		return func(r *record.Text) bool {
			line = line[:0]
			for range 5 + task.Rand.IntN(11) {
				line = append(append(line, ' '), words[rank.Draw(task.Rand)]...)
			}
			r.Text = arena.Text(line[1:])
			return true
		}
	}}
}
