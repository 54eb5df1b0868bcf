package generator

import (
	"math/rand/v2"

	"github.com/millrace-bench/millrace/config"
)

// The two declarations of generator.skew. A generator with keys lists one of them.
var (
	// Skew is for keys that follow a Zipf law unless the user says otherwise.
	Skew = config.Float("generator.skew", 1, config.From(0), "the Zipf exponent of the keys; 0 makes all equally likely")
	// EvenSkew is for keys that are equally frequent unless the user says otherwise.
	EvenSkew = Skew.Default("0")
)

// Keys picks among keys that are numbered from 0, by [EvenSkew].
type Keys struct {
	n      int
	skewed Weighted // nil if they are even
}

// NewKeys returns n keys.
func NewKeys(cfg config.Scope, n int) Keys {
	if exponent := EvenSkew.Get(cfg); exponent > 0 {
		return Keys{n: n, skewed: Zipf(n, exponent)}
	}
	return Keys{n: n}
}

// Draw picks a key at random.
func (k Keys) Draw(r *rand.Rand) int {
	if k.skewed == nil {
		return r.IntN(k.n)
	}
	return k.skewed.Draw(r)
}

// Turn is for keys that report in rounds. It returns the one whose turn it is, or under skew draws one.
func (k Keys) Turn(r *rand.Rand, turn int) int {
	if k.skewed == nil {
		return turn
	}
	return k.skewed.Draw(r)
}
