package testkit

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// SameRows fails the test unless two multisets of JSON objects agree: numbers
// with a fraction or an exponent to 1e-9, relative, and all else exactly.
func SameRows(t testing.TB, got, want []string) {
	t.Helper()
	// Rows are first grouped by all but their numbers.
	left := map[string][]row{}
	for _, line := range got {
		r := readRow(t, line)
		left[r.shape] = append(left[r.shape], r)
	}
	var missing, extra []string
	for _, line := range want {
		r := readRow(t, line)
		if i := slices.IndexFunc(left[r.shape], r.agrees); i >= 0 {
			left[r.shape] = slices.Delete(left[r.shape], i, i+1)
		} else {
			missing = append(missing, line)
		}
	}
	for _, rows := range left {
		for _, r := range rows {
			extra = append(extra, r.line)
		}
	}
	if len(missing)+len(extra) > 0 {
		t.Errorf("%d of %d results are right\nmissing: %s\nnot wanted: %s", len(want)-len(missing), len(want), firstFew(missing), firstFew(extra))
	}
}

func firstFew(lines []string) string {
	slices.Sort(lines)
	return fmt.Sprint(len(lines), "\n  ", strings.Join(lines[:min(len(lines), 5)], "\n  "))
}

type row struct {
	line, shape string
	numbers     []json.Number
}

func readRow(t testing.TB, line string) row {
	t.Helper()
	var value any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	sorted, _ := json.Marshal(value) // members are now in order of name
	decoder = json.NewDecoder(strings.NewReader(string(sorted)))
	decoder.UseNumber()
	r := row{line: line}
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if number, ok := token.(json.Number); ok {
			r.numbers, token = append(r.numbers, number), 0
		}
		r.shape += fmt.Sprintf("%#v ", token)
	}
	return r
}

func (want row) agrees(got row) bool {
	return slices.EqualFunc(want.numbers, got.numbers, func(a, b json.Number) bool {
		if a == b || !strings.ContainsAny(string(a), ".eE") {
			return a == b
		}
		x, _ := strconv.ParseFloat(string(a), 64)
		y, _ := strconv.ParseFloat(string(b), 64)
		return math.Abs(x-y) <= max(1e-9*max(math.Abs(x), math.Abs(y)), 1e-12)
	})
}
