package sentimentanalysis

import (
	"encoding/binary"
	"math/bits"
)

// lexicon is a word list made ready to be searched. Few of a text's words are
// in it, so a filter turns most away by their first eight bytes, before the map is asked.
type lexicon struct {
	values wordList
	filter [1 << filterBits / 64]uint64 // has the bit of each word of the list
}

const filterBits = 18

func newLexicon(list wordList) *lexicon {
	l := &lexicon{values: list}
	for word := range list {
		var head [8]byte
		copy(head[:], word)
		bit := filterBit(binary.LittleEndian.Uint64(head[:]))
		l.filter[bit/64] |= 1 << (bit % 64)
	}
	return l
}

func filterBit(head uint64) uint64 { return head * 0x9e3779b97f4a7c15 >> (64 - filterBits) }

// sum adds up the values of a text's words, in lower case. Words end at ASCII
// punctuation and at white space. It overwrites f.
func (l *lexicon) sum(text string, f *folded) (sum thousandths) {
	// A step sees 64 bytes, and takes the words that start in 56 of them, so that it sees the head of each.
	const step = 56
	var carry uint64 // 1 if the last step ended within a word
	for at, end := 0, f.fold(text); at < end; at += step {
		inWord, view := f.inWordFrom(at), (*[64 + 8]byte)(f.text[at:])
		for starts := inWord &^ (inWord<<1 | carry) & (1<<step - 1); starts != 0; starts &= starts - 1 {
			i := bits.TrailingZeros64(starts) & 63
			bit := filterBit(binary.LittleEndian.Uint64(view[i:]) & headMasks[uint8(inWord>>i)])
			if l.filter[bit/64]&(1<<(bit%64)) != 0 {
				sum += l.values[string(f.word(at+i))]
			}
		}
		carry = inWord >> (step - 1) & 1
	}
	return sum
}

// headMasks takes a bit for each of eight bytes, and keeps the bytes before the first 0.
var headMasks = func() (masks [256]uint64) {
	for inWord := range masks {
		masks[inWord] = 1<<(8*bits.TrailingZeros(^uint(inWord))) - 1
	}
	return masks
}()
