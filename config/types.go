package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// Range is the values that a number may take.
type Range struct {
	low, high         float64
	openLow, openHigh bool
}

// AnyNumber allows every finite number.
var AnyNumber = Range{low: math.Inf(-1), high: math.Inf(1)}

// From allows low and above.
func From(low float64) Range { return Range{low: low, high: math.Inf(1)} }

// Above allows what is more than low.
func Above(low float64) Range { return Range{low: low, high: math.Inf(1), openLow: true} }

// Between allows low, high and what lies between them.
func Between(low, high float64) Range { return Range{low: low, high: high} }

// Below narrows r to what is less than high.
func (r Range) Below(high float64) Range {
	r.high, r.openHigh = high, true
	return r
}

func (r Range) holds(x float64) bool {
	return !math.IsInf(x, 0) && (x > r.low || x == r.low && !r.openLow) && (x < r.high || x == r.high && !r.openHigh)
}

func (r Range) describe(noun string) string {
	switch {
	case r.openLow:
		noun += " above " + decimal(r.low)
	case !math.IsInf(r.low, 0):
		noun += " from " + decimal(r.low)
	}
	switch {
	case r.openHigh:
		noun += " and below " + decimal(r.high)
	case !math.IsInf(r.high, 0):
		noun += " to " + decimal(r.high)
	}
	return noun
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Int declares a whole number, written in decimal.
func Int(key string, fallback int, allowed Range, summary string) Setting[int] {
	return Custom(key, strconv.Itoa(fallback), allowed.describe("a whole number"), summary, func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil && allowed.holds(float64(n))
	})
}

// Seed declares the seed of a random sequence: any unsigned 64-bit number, 1 by default.
func Seed(key, summary string) Setting[uint64] {
	return Custom(key, "1", "a whole number from 0", summary, func(text string) (uint64, bool) {
		n, err := strconv.ParseUint(text, 10, 64)
		return n, err == nil
	})
}

// Float declares a finite number.
func Float(key string, fallback float64, allowed Range, summary string) Setting[float64] {
	return Custom(key, decimal(fallback), allowed.describe("a number"), summary, func(text string) (float64, bool) {
		x, err := strconv.ParseFloat(text, 64)
		return x, err == nil && allowed.holds(x)
	})
}

// Seconds declares a span of the wall clock, written as a number of seconds.
func Seconds(key string, fallback float64, allowed Range, summary string) Setting[time.Duration] {
	number := Float(key, fallback, allowed, summary)
	return Custom(key, number.declared.Default, number.declared.Allowed, summary, func(text string) (time.Duration, bool) {
		seconds, ok := number.parse(text)
		return time.Duration(seconds * float64(time.Second)), ok
	})
}

// Bool declares true or false, in any letter case.
func Bool(key string, fallback bool, summary string) Setting[bool] {
	return Custom(key, strconv.FormatBool(fallback), "true or false", summary, func(text string) (bool, bool) {
		yes := strings.EqualFold(text, "true")
		return yes, yes || strings.EqualFold(text, "false")
	}).among("true", "false")
}

// Text declares free text.
func Text(key, fallback, summary string) Setting[string] {
	return Custom(key, fallback, "text", summary, func(text string) (string, bool) { return text, true })
}

// Path declares a file or folder that the run reads, relative to the working
// folder. No sink may write over it.
func Path(key, summary string) Setting[string] {
	s := Text(key, "", summary)
	s.declared.Allowed, s.input = "a path", true
	return s
}

// Charset declares a character set by its IANA name. UTF-8, which needs no conversion, gives nil.
func Charset(key, fallback, summary string) Setting[encoding.Encoding] {
	const allowed = "a character set such as UTF-8, ISO-8859-1 or windows-1252"
	return Custom(key, fallback, allowed, summary, func(text string) (encoding.Encoding, bool) {
		charset, _ := ianaindex.IANA.Encoding(text) // nil if unknown or unsupported
		if charset == unicode.UTF8 {
			return nil, true
		}
		return charset, charset != nil
	})
}

var separatorNames = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|", "newline": "\n", `\t`: "\t", `\n`: "\n"}

// Separator declares text that parts other text. Since a value loses the blanks
// at its ends, it may be given by name or in double quotes.
func Separator(key, fallback, summary string) Setting[string] {
	return Custom(key, fallback, "`comma`, `semicolon`, `tab`, `space`, `bar`, `newline` or the text itself", summary, func(text string) (string, bool) {
		if named, ok := separatorNames[strings.ToLower(text)]; ok {
			return named, true
		}
		if unquoted, err := strconv.Unquote(text); err == nil {
			return unquoted, unquoted != ""
		}
		return text, true
	})
}

// Choice declares one of several words, in any letter case. The first is the
// default, and the value is spelt as it is here.
func Choice(key string, choices []string, summary string) Setting[string] {
	return Custom(key, choices[0], oneOf(choices), summary, func(text string) (string, bool) {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		return choices[max(i, 0)], i >= 0
	}).among(choices...)
}

func (s Setting[T]) among(choices ...string) Setting[T] {
	s.declared.Choices = choices
	return s
}

// List declares one or more values of the item's type, parted by commas or
// semicolons. Its default is given as a user would write it.
func List[T any](item Setting[T], fallback string) Setting[[]T] {
	d := item.declared
	return Custom(d.Keys[0].Name, fallback, "a list parted by commas, each "+d.Allowed, d.Summary, func(text string) ([]T, bool) {
		var values []T
		for piece := range strings.SplitSeq(strings.ReplaceAll(text, ";", ","), ",") {
			piece = strings.TrimSpace(piece)
			value, ok := item.parse(piece)
			if !ok || piece == "" {
				return nil, false
			}
			values = append(values, value)
		}
		return values, true
	})
}

func oneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
