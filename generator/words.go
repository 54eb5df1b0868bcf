package generator

import (
	"math/rand/v2"

	"github.com/millrace-bench/millrace/topology"
)

// MaxKeys is the most words, devices or other keys that a generator can be asked for.
const MaxKeys = 100_000_000

// Words makes up n distinct words of shortest to longest letters from a to z.
// There must be well over n such words.
func Words(r *rand.Rand, n, shortest, longest int) []string {
	var arena topology.Arena
	words, seen, letters := make([]string, 0, n), make(map[string]bool, n), make([]byte, longest)
	for len(words) < n {
		word := letters[:shortest+r.IntN(longest-shortest+1)]
		for i := range word {
			word[i] = byte('a' + r.IntN(26))
		}
		if !seen[string(word)] {
			words = append(words, arena.Text(word))
			seen[words[len(words)-1]] = true
		}
	}
	return words
}
