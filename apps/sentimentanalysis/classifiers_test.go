package sentimentanalysis

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func randomText(r *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range r.IntN(most + 1) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func plainWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", c)
	})
}

func TestLexiconAgreesWithPlainSplitting(t *testing.T) {
	// The lower case of the Kelvin sign and of İ is shorter, and that of Ⱥ longer.
	pieces := []string{"\u212a", "İ", "Ⱥ", "É", "’", "😀", "\u00a0", "\u0085", "\u2003", "Good", "wonderful", strings.Repeat("Long", 14)}
	for c := range rune(128) {
		pieces = append(pieces, string(c))
	}
	r, space := rand.New(rand.NewPCG(1, 0)), &folded{}
	for range 2000 {
		text, list := randomText(r, pieces, 120), wordList{"Good": 1, "a b": 1}
		for _, word := range plainWords(text) {
			list[word+[]string{"", "", "s"}[r.IntN(3)]] = thousandths(r.Int32())
		}
		var want thousandths
		for _, word := range plainWords(text) {
			want += list[word]
		}
		if got := newLexicon(list).sum(text, space); got != want {
			t.Fatalf("%q sums to %d, want %d", text, got, want)
		}
	}
}

// plainScore works out a label's score straight from the counts.
func plainScore(texts *examples, l label, order int, text string) float64 {
	counts := map[string]map[rune]float64{}
	for _, example := range texts[l] {
		chars := []rune(strings.ToLower(example))
		for i, c := range chars {
			for k := range min(i+1, order) {
				h := string(chars[i-k : i])
				if counts[h] == nil {
					counts[h] = map[rune]float64{}
				}
				counts[h][c]++
			}
		}
	}
	chars := []rune(strings.ToLower(text))
	sum := math.Log2(float64(len(texts[l])) / float64(len(texts[0])+len(texts[1])+len(texts[2])))
	for i, c := range chars {
		p := 1.0 / 65536
		for k := 0; k <= min(i, order-1) && counts[string(chars[i-k:i])] != nil; k++ {
			after, n := counts[string(chars[i-k:i])], 0.0
			for _, count := range after {
				n += count
			}
			weight := float64(order * len(after))
			p = (after[c] + weight*p) / (n + weight)
		}
		sum += math.Log2(p)
	}
	return sum / float64(len(chars)+2)
}

func TestModelAgreesWithItsFormula(t *testing.T) {
	r, pieces := rand.New(rand.NewPCG(1, 0)), []string{"a", "B", "b", "abab", " ", "É", "😀"}
	for range 500 {
		texts, order := &examples{}, 1+r.IntN(8)
		for range 1 + r.IntN(8) {
			l := r.IntN(int(labels))
			texts[l] = append(texts[l], randomText(r, pieces, 12))
		}
		text := randomText(r, append(pieces, "z"), 20)
		wantLabel, want := neutral, math.Inf(-1)
		for l := range labels {
			if score := plainScore(texts, l, order, text); len(texts[l]) > 0 && score > want+1e-9 {
				wantLabel, want = l, score
			}
		}
		if gotLabel, got := train(texts, order).classify(text); gotLabel != wantLabel || !(math.Abs(got-want) < 1e-12) {
			t.Fatalf("order %d on %q: %q gives label %d with %v, want %d with %v", order, texts, text, gotLabel, got, wantLabel, want)
		}
	}
}

func BenchmarkClassifiers(b *testing.B) {
	var tweets []string
	var json parser.JSON
	if err := spout.EachLine("../../data/tweets.json", func(line string, _ int) error {
		for name := range json.Open(line) {
			if name == "text" {
				tweets = append(tweets, json.Text(json.Value()))
			}
		}
		return json.Err()
	}); err != nil {
		b.Fatal(err)
	}
	cfg, _ := config.Load("")
	t := &topology.Topology{Config: cfg.Scope("sa")}
	words, characters, space := newLexicon(wordListOf(t.Config)), train(examplesOf(t), 2), &folded{}
	for name, classify := range map[string]func(string){
		"basic": func(text string) { words.sum(text, space) },
		"ngram": func(text string) { characters.classify(text) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				classify(tweets[i%len(tweets)])
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
