package parser_test

import (
	"testing"

	"github.com/millrace-bench/millrace/parser"
)

func TestZone(t *testing.T) {
	for text, minutes := range map[string]int64{"": 0, "Z": 0, "+00:00": 0, "+05:30": 330, "-0800": -480, "-23:59": -1439} {
		if ms, ok := parser.Zone(text); !ok || ms != minutes*60_000 {
			t.Errorf("%q gives %d ms, %v, want %d minutes", text, ms, ok, minutes)
		}
	}
	for _, text := range []string{"z", "+05", "05:30", " 0530", "+24:00", "+05:60", "+05-30", "+5:30", "+05:30 ", "+0a:00"} {
		if _, ok := parser.Zone(text); ok {
			t.Errorf("%q is read as a zone", text)
		}
	}
}
