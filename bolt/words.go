package bolt

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cutter appends the first words of text, and returns the text after them.
type Cutter func(text string, words []string) (_ []string, rest string)

// atOnce is about the most words of one call, so that a long line takes no more memory than a short one.
const atOnce = 256

// WordModes are the keys of Cutters, the usual one first.
var WordModes = []string{"unicode", "ascii", "space"}

// WordModeSummary says what they mean.
const WordModeSummary = "what a word is: a run of letters, marks, digits and `_`; such a run in ASCII; or each piece between spaces"

// Cutters has a Cutter for each idea of a word.
var Cutters = map[string]Cutter{
	"unicode": func(text string, words []string) ([]string, string) { return cutRuns(text, words, true) },
	"ascii":   func(text string, words []string) ([]string, string) { return cutRuns(text, words, false) },
	"space":   CutAt(" "),
}

// CutAt takes every piece between separators for a word, even an empty one, unless that ends the text.
func CutAt(separator string) Cutter {
	return func(text string, words []string) ([]string, string) {
		for text != "" && len(words) < atOnce {
			var word string
			word, text, _ = strings.Cut(text, separator)
			words = append(words, word)
		}
		return words, text
	}
}

// cutRuns takes the longest runs of word characters: those of ASCII, and under
// unicode also any other letter, mark or decimal digit.
//
// It makes a bit of each byte, 64 at a time, and finds the words between the
// bits. A loop over bytes mispredicts a branch for each word, and takes twice as long.
func cutRuns(text string, words []string, isUnicode bool) ([]string, string) {
	var carry uint64 // 1 if the last block ended in a word,
	var open int     // which began here
	var spill uint64 // the bits of a letter that began in the last block
	for base := 0; base <= len(text); base += 64 {
		inWord, beyondASCII := classify(text, base)
		if isUnicode && beyondASCII != 0 {
			letters, more := classifyRunes(text[base:], beyondASCII)
			inWord, spill = inWord|letters|spill, more
		}
		after := inWord<<1 | carry
		starts, ends := inWord&^after, after&^inWord
		if carry != 0 && ends != 0 {
			words = append(words, text[open:base+bits.TrailingZeros64(ends)])
			ends &= ends - 1
		}
		for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			words = append(words, text[base+bits.TrailingZeros64(starts):base+bits.TrailingZeros64(ends)])
		}
		if carry = inWord >> 63; starts != 0 {
			open = base + bits.TrailingZeros64(starts)
		}
		if len(words) >= atOnce && carry != 0 {
			return words, text[open:]
		} else if len(words) >= atOnce {
			return words, text[min(base+64, len(text)):]
		}
	}
	return words, ""
}

// classify returns a bit for each of up to 64 bytes from text[base]: whether it
// is an ASCII word character, and whether it is beyond ASCII.
func classify(text string, base int) (inWord, beyondASCII uint64) {
	var block [64]byte
	copy(block[:], text[base:])
	for at := 0; at < min(len(text)-base, 64); at += 8 {
		eight := binary.LittleEndian.Uint64(block[at&56:])
		low := eight &^ highBits
		word := within(low|0x20*lowBits, 'a', 'z') | within(low, '0', '9') | within(low, '_', '_')
		inWord |= gather(word&^eight) << (at & 63)
		beyondASCII |= gather(eight) << (at & 63)
	}
	return inWord, beyondASCII
}

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// within sets the high bit of each of eight ASCII bytes that is from first to last.
func within(eight, first, last uint64) uint64 {
	return (eight + (0x80-first)*lowBits) &^ (eight + (0x7f-last)*lowBits)
}

// gather packs the high bits of eight bytes into one.
func gather(eight uint64) uint64 { return (eight & highBits) * 0x02040810204081 >> 56 }

// classifyRunes returns the bits of the word characters that start at the given bytes, in this block and the next.
func classifyRunes(text string, at uint64) (inWord, spill uint64) {
	for at != 0 {
		i := bits.TrailingZeros64(at)
		r, size := utf8.DecodeRuneInString(text[i:])
		its := uint64(1)<<size - 1
		if at &^= its << i; unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r) {
			inWord, spill = inWord|its<<i, its>>(64-i)
		}
	}
	return inWord, spill
}
