package bolt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cutter appends the first words of text, and returns the text after them.
type Cutter func(text string, words []string) (_ []string, rest string)

// atOnce bounds the words of one call, so that a long line takes no more memory than a short one.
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
func cutRuns(text string, words []string, isUnicode bool) ([]string, string) {
	start := 0
	for i := 0; i < len(text); {
		if isWordByte[text[i]] {
			i++
			continue
		}
		size := 1
		if text[i] >= utf8.RuneSelf && isUnicode {
			var r rune
			if r, size = utf8.DecodeRuneInString(text[i:]); isWordRune(r) {
				i += size
				continue
			}
		}
		if i > start {
			if words = append(words, text[start:i]); len(words) == atOnce {
				return words, text[i:]
			}
		}
		i += size
		start = i
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words, ""
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r) || r == '_'
}

var isWordByte = func() (table [256]bool) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = isWordRune(c)
	}
	return table
}()
