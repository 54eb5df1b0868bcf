package bolt_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bolt"
)

func TestWordsAreWhatARegularExpressionFinds(t *testing.T) {
	pieces := []string{" ", " ", "a", "Z", "_", "9", "é", "語", "𝒜", "\u0301", "—", "😀", "\xff", "@", "[", "`", "{", "/", ":", "\x00", "\x7f", strings.Repeat("x", 63)}
	for mode, word := range map[string]*regexp.Regexp{"ascii": regexp.MustCompile(`\w+`), "unicode": regexp.MustCompile(`[\pL\pM\p{Nd}_]+`)} {
		for seed := range uint64(300) {
			r := rand.New(rand.NewPCG(seed, 0))
			var text strings.Builder
			for range r.IntN(2 << (seed % 12)) {
				text.WriteString(pieces[r.IntN(len(pieces))])
			}
			var got, some []string
			for rest := text.String(); rest != ""; got = append(got, some...) {
				some, rest = bolt.Cutters[mode](rest, some[:0])
			}
			if want := word.FindAllString(text.String(), -1); !slices.Equal(got, want) {
				t.Fatalf("%s, seed %d: %q\nwant %q", mode, seed, got, want)
			}
		}
	}
}
