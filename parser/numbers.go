package parser

import (
	"math"
	"strconv"
	"strings"
)

// WantDecimal completes a [FieldError] for [Decimal].
const WantDecimal = "a decimal number with a point, below 1e15 in size"

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Decimal reads a number with optional sign, point and exponent that is below
// 1e15 in size. It refuses NaN, Inf, hex and underscores.
func Decimal(text string) (float64, bool) {
	if x, ok := shortDecimal(text); ok {
		return x, true
	}
	if strings.Trim(text, "+-.0123456789eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && math.Abs(x) < 1e15
}

// shortDecimal reads up to 15 digits with no sign or exponent, in about a third
// of strconv's time. Both parts of its division are exact, so it rounds the same.
func shortDecimal(text string) (float64, bool) {
	if len(text) > 15 {
		return 0, false
	}
	var digits int64
	point := -1
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return float64(digits), len(text) > 0
	}
	return float64(digits) / powersOfTen[len(text)-1-point], len(text) > 1
}

// Digits reads a number below 2^63 that is written in digits alone.
func Digits(text string) (int64, bool) {
	var n int64
	for i := range len(text) {
		digit := int64(text[i] - '0')
		if digit > 9 || i >= 18 && n > (math.MaxInt64-digit)/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	return n, len(text) > 0
}
