package spamfilter

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

var spamProb = config.Float("generator.spam_prob", 0.3, config.Between(0, 1), "the chance that a generated mail is spam")

func init() {
	part := config.Part{
		Name:     "EmailGenerator",
		Summary:  "mails of 50 to 250 words, a tenth of which lean to spam or to ham; 100,000 of them as a rule",
		Settings: []config.Declared{spamProb, generator.Skew},
	}
	generator.Register(part, mailsAs(func(m record.LabelledMail) record.LabelledMail { return m }))
	generator.Register(part, mailsAs(func(m record.LabelledMail) record.Mail { return m.Mail }))
}

func mailsAs[R any](convert func(record.LabelledMail) R) generator.New[R] {
	return func(cfg config.Scope) generator.Generator[R] {
		v, spamShare := newVocabulary(generator.Fixed(cfg), generator.Skew.Get(cfg)), spamProb.Get(cfg)
		return generator.Generator[R]{UsualCount: 100_000, Start: func(task generator.Task) func(*R) bool {
			var arena topology.Arena
			var text []byte
			number := int64(task.Index + 1)
			return func(r *R) bool {
				mail := record.LabelledMail{IsSpam: task.Rand.Float64() < spamShare}
				text = v.appendMessage(text[:0], mail.IsSpam, task.Rand)
				mail.Message = arena.Text(text[1:])
				mail.ID = arena.Text(strconv.AppendInt(text[:0], number, 10))
				*r, number = convert(mail), number+int64(task.Tasks)
				return true
			}
		}}
	}
}

// vocabulary is the words of generated mails, with their chances in each kind.
type vocabulary struct {
	words         []spelling
	inSpam, inHam generator.Weighted
}

// spelling is a space and a word, in room that is copied whole, which saves a call for each word.
type spelling struct {
	room [16]byte
	size int
}

func spell(words []string) []spelling {
	spellings := make([]spelling, len(words))
	for i, word := range words {
		spellings[i].size = copy(spellings[i].room[:1+len(word)], " "+word)
	}
	return spellings
}

func (s *spelling) appendTo(text []byte) []byte {
	text = slices.Grow(text, len(s.room))
	*(*[16]byte)(text[len(text) : len(text)+len(s.room)]) = s.room
	return text[:len(text)+s.size]
}

// The shares of a mail's words. Those that lean one way are the built-in map's.
const (
	ownShare    = 0.1   // lean the mail's way
	otherShare  = 0.002 // lean the other way
	sharedWords = 5000  // the rest are made up, and follow a Zipf law
)

func newVocabulary(r *rand.Rand, skew float64) *vocabulary {
	known := builtInMap()
	var spammy, hammy []string
	for _, word := range slices.Sorted(maps.Keys(known.words)) {
		if p := known.words[word].probability(known.totals); p > 0.5 {
			spammy = append(spammy, word)
		} else if p < 0.5 {
			hammy = append(hammy, word)
		}
	}
	shared := slices.DeleteFunc(generator.Words(r, sharedWords+len(known.words), 3, 9), func(word string) bool { return known.words[word].any() })
	zipf, sum := make([]float64, sharedWords), 0.0
	for k := range zipf {
		zipf[k] = math.Pow(float64(k+1), -skew)
		sum += zipf[k]
	}
	evenly := func(words []string, share float64) []float64 {
		return slices.Repeat([]float64{sum * share / (1 - ownShare - otherShare) / float64(len(words))}, len(words))
	}
	return &vocabulary{
		words:  spell(slices.Concat(spammy, hammy, shared[:sharedWords])),
		inSpam: generator.NewWeighted(slices.Concat(evenly(spammy, ownShare), evenly(hammy, otherShare), zipf)...),
		inHam:  generator.NewWeighted(slices.Concat(evenly(spammy, otherShare), evenly(hammy, ownShare), zipf)...),
	}
}

// appendMessage appends 50 to 250 words, each after a space, in sentences with a capital and a mark.
func (v *vocabulary) appendMessage(text []byte, isSpam bool, r *rand.Rand) []byte {
	chances := v.inHam
	if isSpam {
		chances = v.inSpam
	}
	for left := 50 + r.IntN(201); left > 0; {
		first, length := len(text)+1, min(left, 4+r.IntN(16))
		for range length {
			text = v.words[chances.Draw(r)].appendTo(text)
		}
		if text[first] >= 'a' {
			text[first] -= 'a' - 'A'
		}
		text, left = append(text, "..!?"[r.IntN(4)]), left-length
	}
	return text
}
