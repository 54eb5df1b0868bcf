package machineoutlier_test

import (
	"strings"
	"testing"

	_ "github.com/millrace-bench/millrace/apps/machineoutlier"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/testkit"
)

const alibaba = "mo.spout.parser=AlibabaMachineUsageParser"

func TestOnlyPlantedFaultsAreReported(t *testing.T) {
	if n := testkit.Run(t, testkit.Job{App: "mo", Records: 100000}).Sinks["sink"].Count; n < 1800 || n > 3400 {
		t.Errorf("%d of 100000 readings are reported, want about 2.5%%", n)
	}
	if n := testkit.Run(t, testkit.Job{App: "mo", Records: 20000, Set: []string{"mo.generator.outlier_prob=0"}}).Sinks["sink"].Count; n > 0 {
		t.Errorf("%d readings of healthy machines are reported", n)
	}
}

func TestAnAlibabaFileGetsAdvice(t *testing.T) {
	const byMachine = "m1,10,1,2,,,,,\nm1,20,1,2,,,,,\nm2,10,1,2,,,,,\n"
	testkit.Refused(t, testkit.Job{App: "mo", Input: byMachine}, alibaba)
	testkit.Run(t, testkit.Job{App: "mo", Input: byMachine, Set: []string{alibaba}}).Remarked("sorted by time")
}

func TestMachineMetadataFormatter(t *testing.T) {
	got := testkit.Run(t, testkit.Job{
		App: "mo", Input: "a,4,0,50,,,,,\nb,4,0,50,,,,,\nc\"d,4,12,50,,,,,\n",
		Set: []string{alibaba, "mo.sink.class=ConsoleSink", "mo.sink.formatter=MachineMetadataFormatter"},
	}).Console
	if want := `"c""d",9,4000,"true",12,50` + "\n"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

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
		if _, err := testkit.Parse[record.MachineUsage](t, "AlibabaMachineUsageParser", line); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", line, err, cause)
		}
	}
}
