package wordcount

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// cutter appends the first words of text, and returns the text after them.
type cutter func(text string, words []string) (_ []string, rest string)

// atOnce bounds the words of one call, so that a long line takes no more memory than a short one.
const atOnce = 256

var cutters = map[string]cutter{
	"unicode": func(text string, words []string) ([]string, string) { return cutRuns(text, words, true) },
	"ascii":   func(text string, words []string) ([]string, string) { return cutRuns(text, words, false) },
	"space":   cutAtSpaces,
}

// cutAtSpaces takes every piece between spaces for a word, even an empty one, unless that ends the text.
func cutAtSpaces(text string, words []string) ([]string, string) {
	for text != "" && len(words) < atOnce {
		var word string
		word, text, _ = strings.Cut(text, " ")
		words = append(words, word)
	}
	return words, text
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
