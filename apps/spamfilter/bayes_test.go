package spamfilter

import (
	"cmp"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBagAgreesWithARegularExpression(t *testing.T) {
	r, word := rand.New(rand.NewPCG(1, 0)), regexp.MustCompile(`\w+`)
	pieces := []string{"a", "A", "b", "Z", "_", "9", " ", "-", "ï", "K", "\x00", "@", "[", "`", "{", "longerthaneightbytes"}
	var b bag
	for range 1000 {
		var message string
		for range r.IntN(60) {
			message += pieces[r.IntN(len(pieces))]
		}
		var words []string
		var counts []int64
		found := word.FindAllString(message, -1)
		for _, w := range found {
			if w = strings.ToLower(w); !slices.Contains(words, w) {
				words, counts = append(words, w), append(counts, 0)
			}
			counts[slices.Index(words, w)]++
		}
		b.cut(message)
		if b.count(string(b.folded)); !slices.Equal(b.words.Values, words) || !slices.Equal(b.counts, counts) || b.total != int64(len(found)) {
			t.Fatalf("%q gives %q, %v, want %q, %v", message, b.words.Values, b.counts, words, counts)
		}
	}
}

func TestEvidenceIsTheSameInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		chances := make([]float64, r.IntN(40))
		for i := range chances {
			chances[i] = []float64{0.01, 0.99, 0.4, 0.6, 0.5, 0.3}[r.IntN(6)]
		}
		var e evidence
		for _, i := range r.Perm(len(chances)) {
			e.add(chances[i], int32(i))
		}
		interest := func(p float64) float64 { return math.Round(100 * math.Abs(p-0.5)) }
		slices.SortStableFunc(chances, func(a, b float64) int { return cmp.Compare(interest(b), interest(a)) })
		odds := 1.0
		for _, p := range chances[:min(15, len(chances))] {
			odds *= (1 - p) / p
		}
		if got, want := e.spamProbability(), 1/(1+odds); math.Abs(got-want) > 1e-9*want {
			t.Fatalf("%v gives %v, want %v", chances, got, want)
		}
	}
}
