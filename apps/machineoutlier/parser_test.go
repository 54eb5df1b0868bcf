package machineoutlier

import (
	"strings"
	"testing"
)

func TestBadLinesNameTheirCause(t *testing.T) {
	for line, cause := range map[string]string{
		"m1,10,1,2,,,,":                  "8 fields, want 9",
		"m1;10;1;2;;;;;":                 "semicolons",
		"m1,10,1,2,,,,,\rm2,10,1,2,,,,,": "CR alone",
		`"m1","10","1","2",,,,,`:         "quotation marks",
		" ,10,1,2,,,,,":                  "id is empty",
		"m1,1.5,1,2,,,,,":                "whole seconds",
		"m1,1000000000000,1,2,,,,,":      "less than 1e15 ms",
		"m1,10,NaN,2,,,,,":               "cpu is",
		"m1,10,1,,,,,,":                  "memory is",
	} {
		if _, err := alibaba.Parse(line, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", line, err, cause)
		}
	}
}
