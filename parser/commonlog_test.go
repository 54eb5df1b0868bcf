package parser

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/record"
)

var logExpression = regexp.MustCompile(`^([^ ]+) [^ ]+ [^ ]+ \[(\d\d/[A-Z][a-z][a-z]/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\] "(.*?)" (\d{3}) (\d{1,18}|-)(?: .*)?$`)

// entryByExpression reads a line the slow way, with the standard library alone.
func entryByExpression(line string) (record.LogEntry, bool) {
	m := logExpression.FindStringSubmatch(line)
	if m == nil {
		return record.LogEntry{}, false
	}
	at, err := time.Parse(logTimeLayout, m[2])
	status, _ := strconv.ParseInt(m[4], 10, 64)
	size, _ := strconv.ParseInt(m[5], 10, 64)
	entry := record.LogEntry{IP: m[1], Timestamp: record.Time(at.UnixMilli()), Request: m[3], Response: status, ByteSize: size}
	return entry, err == nil && at.Unix() >= 0 && m[2][22:24] < "24" && m[2][24:] < "60"
}

func TestLogScannerAgreesWithTheExpression(t *testing.T) {
	lines := []string{
		`203.0.113.9 - - [29/Feb/2020:23:59:59 +2359] "GET / HTTP/1.1" 200 100`,
		`example.org a b [01/Jan/1970:01:00:00 +0100] "" 304 -`,
		`::1 - - [31/Dec/1969:20:00:00 -0400] "GET /a" 200 1x" 404 999999999999999999 "-" "b" 500 1`,
	}
	pieces := []string{"", " ", `"`, "-", "+", "0", "1", "3", "6", "9", "[", "]", "/", ":", "\t", "é", "anF", "Apr", `" 201 7`, `" 201 - `}
	r, good := rand.New(rand.NewPCG(1, 0)), 0
	const trials = 30000
	for range trials {
		line := lines[r.IntN(len(lines))]
		for range r.IntN(3) {
			at, piece := r.IntN(len(line)+1), pieces[r.IntN(len(pieces))]
			line = line[:at] + piece + line[min(len(line), at+[]int{0, 1, len(piece)}[r.IntN(3)]):]
		}
		want, ok := entryByExpression(line)
		got, err := new(logParser).Parse(line, nil)
		if ok != (err == nil) || ok && got[0] != want {
			t.Fatalf("%q gives %+v, %v; want %+v, %v", line, got, err, want, ok)
		}
		if ok {
			good++
		}
	}
	if good < trials/4 || good > trials*3/4 {
		t.Errorf("%d of %d lines were good, want a fair mix", good, trials)
	}
}
