package bolt

import "math/bits"

// Gamma is the step of [SplitMix64]: 2^64 over the golden ratio, made odd.
const Gamma = 0x9E3779B97F4A7C15

// SplitMix64 is the state of Steele, Lea and Flood's random sequence, which is
// short enough to be repeated exactly in any language. Any value is a good seed.
type SplitMix64 uint64

// Next returns the next draw.
func (s *SplitMix64) Next() uint64 {
	*s += Gamma
	return Mix(uint64(*s))
}

// Below takes one draw, and returns a number from 0 to n − 1.
func (s *SplitMix64) Below(n int) int {
	high, _ := bits.Mul64(s.Next(), uint64(n))
	return int(high)
}

// Unit takes one draw, and returns its top 53 bits as a number from 0 and below 1.
func (s *SplitMix64) Unit() float64 { return float64(s.Next()>>11) / (1 << 53) }

// Mix is the function by which SplitMix64 turns its state into a draw.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// FNV is a 64-bit FNV-1a hash so far. Unlike hash/fnv it is a plain value and takes text without a copy.
type FNV uint64

// EmptyFNV is the hash of no bytes.
const EmptyFNV FNV = 14695981039346656037

// Byte returns the hash with one more byte.
func (h FNV) Byte(c byte) FNV { return (h ^ FNV(c)) * 1099511628211 }

// Text returns the hash with the bytes of text.
func (h FNV) Text(text string) FNV {
	for i := range len(text) {
		h = h.Byte(text[i])
	}
	return h
}
