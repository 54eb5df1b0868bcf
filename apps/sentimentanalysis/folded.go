package sentimentanalysis

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// folded is a text in lower case, with a bit for each byte that says whether it
// is part of a word. It is made eight bytes at a time, with no branch for a byte or a word.
type folded struct {
	text   []byte // and then padding, so that a reader may look past the end
	inWord []byte // bit i%8 of byte i/8 stands for text[i]
}

var padding = strings.Repeat(" ", 72)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// fold takes a new text, and returns its length in lower case.
func (f *folded) fold(text string) int {
	lower := appendFoldingNonASCII(f.text[:0], text)
	length := len(lower)
	lower = append(lower, padding...)
	blocks := (length + 7) / 8
	inWord := slices.Grow(f.inWord[:0], blocks+8)[:blocks+8]
	for i := range blocks {
		block := lower[8*i : 8*i+8]
		x := binary.LittleEndian.Uint64(block)
		capitals, words := classifyBytes(x)
		binary.LittleEndian.PutUint64(block, x|capitals>>2) // 0x80 becomes 0x20, the bit of lower case
		inWord[i] = gatherHighBits(words)
	}
	binary.LittleEndian.PutUint64(inWord[blocks:], 0)
	f.text, f.inWord = lower, inWord
	return length
}

// inWordFrom returns the bits of the 64 bytes from a multiple of 8.
func (f *folded) inWordFrom(at int) uint64 { return binary.LittleEndian.Uint64(f.inWord[at>>3:]) }

// word returns the word that starts at a byte.
func (f *folded) word(start int) []byte {
	for end := start; ; {
		run := bits.TrailingZeros64(^(f.inWordFrom(end) >> (end & 7)))
		if end += run; run < 56 {
			return f.text[start:end]
		}
	}
}

// classifyBytes sets the high bit of each byte that is an ASCII capital, and of
// each that is neither ASCII punctuation nor ASCII white space.
func classifyBytes(x uint64) (capitals, words uint64) {
	ascii := x &^ highBits
	// Adding 0x80 − c to a byte carries into its high bit if it is c or more.
	within := func(first, last uint64) uint64 {
		return (ascii + (0x80-first)*eachByte) ^ (ascii + (0x7f-last)*eachByte)
	}
	capitals = within('A', 'Z')
	separators := within('\t', '\r') ^ within(' ', '~') ^ within('0', '9') ^ within('a', 'z') ^ capitals
	return capitals &^ x & highBits, (x | ^separators) & highBits
}

func gatherHighBits(x uint64) byte { return byte(x * 0x0002040810204081 >> 56) }

// appendFoldingNonASCII appends text with each character beyond ASCII in lower case, or as a space if it is white.
func appendFoldingNonASCII(to []byte, text string) []byte {
	for {
		plain := asciiPrefix(text)
		if to = append(to, text[:plain]...); plain == len(text) {
			return to
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		if unicode.IsSpace(r) {
			r = ' '
		}
		to, text = utf8.AppendRune(to, unicode.ToLower(r)), text[plain+size:]
	}
}

// asciiPrefix returns the number of ASCII bytes that text starts with.
func asciiPrefix(text string) (n int) {
	for n+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[n:n+8]))&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
