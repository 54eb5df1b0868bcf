// Package spamfilter answers: how likely is each mail to be spam?
//
// It is a naive Bayes filter, after Paul Graham's "A Plan for Spam", that learns
// from one stream of labelled mails while it judges another. A mail is cut into
// words, they are looked up in a model that is spread over the tasks, and the
// answers are gathered again.
//
//	trainingSpout -> tokenizerBolt -word, all-> wordProbabilityBolt -mail-> bayesRuleBolt -> sink
//	analysisSpout ->
package spamfilter

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	threshold  = config.Float("bayesrule.spam_probability", 0.9, config.Between(0, 1), "a mail above this is spam")
	mapPath    = config.Path("wordprob.wordmap", "a word map to start from")
	useBuiltIn = config.Bool("wordprob.wordmap.use_default", true, "with no path, starts from the built-in map, and not from an empty one")
)

func init() {
	topology.Register(topology.App{
		Name:     "spam-filter",
		Prefix:   "sf",
		Summary:  "judges mails with a naive Bayes filter, which learns from a second stream",
		Settings: []config.Declared{threshold, mapPath, useBuiltIn},
		Wire:     wire,
	})
}

// Lesson is a word of a training mail, with its occurrences there.
type Lesson struct {
	Word   string `json:"word"`
	Count  int64  `json:"count"`
	IsSpam bool   `json:"is_spam"`
}

// Totals are the numbers of words in spam and in ham, which is wanted mail.
type Totals struct {
	Spam int64 `json:"spam_total"`
	Ham  int64 `json:"ham_total"`
}

// Token is one of the distinct words of a mail to judge. A mail with no words has one empty token.
type Token struct {
	Mail     uint64 `json:"mail"` // tells the record from all others, which its id cannot
	ID       string `json:"id"`
	Word     string `json:"word"`
	Index    int32  `json:"index"` // by first appearance
	NumWords int32  `json:"num_words"`
}

// Rated is a token with the chance that a mail which has it is spam.
type Rated struct {
	Token
	P float64 `json:"p"`
}

// Verdict is the judgement of a mail.
type Verdict struct {
	ID              string  `json:"id"`
	SpamProbability float64 `json:"spam_probability"`
	IsSpam          bool    `json:"is_spam"`
}

var (
	trainingInput = spout.Spec{Name: "trainingSpout", Key: "training", Parser: "JsonEmailParser", Generator: "EmailGenerator"}
	analysisInput = spout.Spec{Name: "analysisSpout", Key: "analysis", Parser: "JsonEmailParser", Generator: "EmailGenerator"}
	tokenizer     = topology.Component{Name: "tokenizerBolt", Threads: "tokenizer"}
	rater         = topology.Component{Name: "wordProbabilityBolt", Threads: "wordprob", Ordered: true}
	bayesRule     = topology.Component{Name: "bayesRuleBolt", Threads: "bayesrule"}

	byLesson = topology.Field[Lesson, string]("word")
	byToken  = topology.Field[Token, string]("word")
	byMail   = topology.Field[Rated, uint64]("mail")
)

func wire(t *topology.Topology) {
	start, training := startingMap(t.Config), trainingInput
	training.Silent = !training.IsSetUp(t) && !analysisInput.IsGenerated(t) // made-up mails must not teach a filter of real ones
	lessons, sums := topology.Named[Lesson]("trainingStream"), topology.Named[Totals]("trainingSumStream")

	labelled := spout.From[record.LabelledMail](t, training)
	mails := spout.From[record.Mail](t, analysisInput)
	tokens := topology.Bolt(tokenizer, topology.Shuffle(labelled, teach(lessons, sums)).Emits(lessons, sums), topology.Shuffle(mails, tokenize)).As("analysisStream")
	rated := topology.Bolt(rater, topology.Fields(lessons, byLesson, start.learn), topology.Fields(tokens, byToken, start.rate), topology.Broadcast(sums, addTotals))
	verdicts := topology.Bolt(bayesRule, topology.Fields(rated, byMail, judge(threshold.Get(t.Config))))
	sink.To(sink.Spec{}, verdicts)
}

func teach(lessons *topology.Stream[Lesson], sums *topology.Stream[Totals]) func(*record.LabelledMail, *topology.Out[Token]) {
	return func(mail *record.LabelledMail, out *topology.Out[Token]) {
		b := bagOf(mail.Message, out.Context)
		if mail.IsSpam {
			sums.Emit(out.Context, Totals{Spam: b.total})
		} else {
			sums.Emit(out.Context, Totals{Ham: b.total})
		}
		for i, word := range b.words.Values {
			lessons.Emit(out.Context, Lesson{Word: word, Count: b.counts[i], IsSpam: mail.IsSpam})
		}
	}
}

func tokenize(mail *record.Mail, out *topology.Out[Token]) {
	words := bagOf(mail.Message, out.Context).words.Values
	token := Token{Mail: out.Place().Order, ID: mail.ID, NumWords: int32(len(words))}
	if len(words) == 0 {
		out.Emit(token)
	}
	for i, word := range words {
		token.Word, token.Index = word, int32(i)
		out.Emit(token)
	}
}

// The state of a word is its counts. Until it has any, those of the starting map stand in.

func (m *wordMap) learn(l *Lesson, c *counts, _ *topology.Out[Rated]) {
	if !c.any() {
		*c = m.words[l.Word]
	}
	if l.IsSpam {
		c.bad += l.Count
	} else {
		c.good += l.Count
	}
}

func addTotals(more *Totals, learnt *Totals, _ *topology.Out[Rated]) { *learnt = learnt.plus(*more) }

func (m *wordMap) rate(t *Token, c *counts, out *topology.Out[Rated]) {
	if !c.any() {
		if *c = m.words[t.Word]; !c.any() {
			out.Drop()
		}
	}
	out.Emit(Rated{Token: *t, P: c.probability(m.totals.plus(*topology.Shared[Totals](out.Context)))})
}

// trial is a mail under way.
type trial struct {
	evidence
	heard int32
}

func judge(threshold float64) func(*Rated, *trial, *topology.Out[Verdict]) {
	return func(r *Rated, mail *trial, out *topology.Out[Verdict]) {
		if r.NumWords > 0 {
			mail.add(r.P, r.Index)
		}
		if mail.heard++; mail.heard >= r.NumWords {
			p := mail.spamProbability()
			out.Emit(Verdict{ID: r.ID, SpamProbability: p, IsSpam: p > threshold})
			out.Drop()
		}
	}
}
