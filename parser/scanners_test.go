package parser_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/parser"
)

func jumble(r *rand.Rand, longest int, pieces ...string) string {
	var text strings.Builder
	for range r.IntN(longest + 1) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	r, decimal := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	pieces := append(strings.Split("01234567890123456789012345678901234567890123456789...-+e_x ", ""), "NaN", "Inf", "9223372036854775807")
	for range 30000 {
		text := jumble(r, 20, pieces...)
		want, err := strconv.ParseFloat(text, 64)
		if got, ok := parser.Decimal(text); ok != (decimal.MatchString(text) && err == nil && math.Abs(want) < 1e15) || ok && got != want {
			t.Fatalf("Decimal(%q) = %v, %v", text, got, ok)
		}
		whole, err := strconv.ParseUint(text, 10, 63)
		if got, ok := parser.Digits(text); ok != (err == nil) || ok && got != int64(whole) {
			t.Fatalf("Digits(%q) = %v, %v", text, got, ok)
		}
	}
}

func TestDatesAndClocksAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 30000 {
		date := fmt.Sprintf("%04d-%02d-%02d", []int{1 + r.IntN(9999), 1900, 2000, 2024}[r.IntN(4)], r.IntN(14), r.IntN(33))
		clock := fmt.Sprintf("%02d:%02d:%02d", r.IntN(25), r.IntN(61), r.IntN(61)) + ".123456789"[:r.IntN(11)]
		want, err := time.Parse(time.DateTime, date+" "+clock)
		day, dateOK := parser.Date(date)
		ms, rest, clockOK := parser.Clock(clock)
		if ok := dateOK && clockOK && rest == ""; ok != (err == nil) || ok && day+ms != want.UnixMilli() {
			t.Fatalf("%s %s gives %d, %v; want %d, %v", date, clock, day+ms, ok, want.UnixMilli(), err)
		}
	}
}

func TestJSONAgreesWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var j parser.JSON
	good := 0
	for range 20000 {
		text := `"` + jumble(r, 4, "a", "é", `\n`, `\"`, `\u0041`, `\ud83d`, `\ude00`, `\x`) + `"`
		line := jumble(r, 1, " ") + `{"te\u0078t":` + text + jumble(r, 3, `,"b":[1,{"text":2}]`, `,"c":null`, ` `, `,`, `}`, `,"d":1e`) + "}"
		var want struct{ Text string }
		wantErr := json.Unmarshal([]byte(line), &want)
		var got string
		for name := range j.Open(line) {
			if name == "text" {
				got = j.Text(j.Value())
			}
		}
		if err := j.Err(); (err == nil) != (wantErr == nil) || err == nil && got != want.Text {
			t.Fatalf("%s gives %q, %v; want %q, %v", line, got, err, want.Text, wantErr)
		} else if err == nil {
			good++
		}
	}
	if good < 1000 {
		t.Errorf("only %d lines were valid", good)
	}
}

func TestDeepJSONIsRefused(t *testing.T) {
	var j parser.JSON
	for range j.Open(`{"a":` + strings.Repeat("[", 1<<20)) {
	}
	if err := j.Err(); err == nil || !strings.Contains(err.Error(), "depth") {
		t.Errorf("got %.200v, want a limit of depth", err)
	}
}
