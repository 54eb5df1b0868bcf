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

// Integers reads a line of 32-bit integers parted by commas, one for each of the named columns.
func Integers(line string, columns []string, values []int32) error {
	if plainIntegers(line, values) {
		return nil
	}
	fields := make([]string, len(values))
	if n := Split(line, ',', fields); n != len(fields) {
		return FieldCountError(line, ',', n, strconv.Itoa(len(fields)))
	}
	for i, field := range fields {
		n, err := strconv.ParseInt(Trim(field), 10, 32)
		if err != nil {
			return FieldError(columns[i], field, "an integer of 32 bits")
		}
		values[i] = int32(n)
	}
	return nil
}

// plainIntegers reads the usual line in one pass: no blanks, no plus signs, and at most 10 digits in a number.
func plainIntegers(line string, values []int32) bool {
	at := 0
	for i := range values {
		var n, sign int64 = 0, 1
		if at < len(line) && line[at] == '-' {
			sign, at = -1, at+1
		}
		start := at
		for ; at < len(line) && line[at]-'0' <= 9; at++ {
			n = n*10 + int64(line[at]-'0')
		}
		if at == start || at > start+10 || n > math.MaxInt32 || at < len(line) && line[at] != ',' {
			return false
		}
		values[i], at = int32(sign*n), at+1
	}
	return at == len(line)+1
}
