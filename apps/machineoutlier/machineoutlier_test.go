package machineoutlier_test

import (
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

func TestOnlyPlantedFaultsAreReported(t *testing.T) {
	if n := clitest.Verified(t, "mo", "--records", "100000").Sinks["sink"].Count; n < 1800 || n > 3400 {
		t.Errorf("%d of 100000 readings are reported, want about 2.5%%", n)
	}
	if n := clitest.Verified(t, "mo", "--records", "20000", "--set", "mo.generator.outlier_prob=0").Sinks["sink"].Count; n > 0 {
		t.Errorf("%d readings of healthy machines are reported", n)
	}
}

func TestAnAlibabaFileGetsAdvice(t *testing.T) {
	byMachine := clitest.File(t, "usage.csv", "m1,10,1,2,,,,,\nm1,20,1,2,,,,,\nm2,10,1,2,,,,,\n")
	clitest.Run(t, "mo", "local", "--input", byMachine).Want(1, "mo.spout.parser=AlibabaMachineUsageParser")
	clitest.Run(t, "mo", "local", "--input", byMachine, "--set", "mo.spout.parser=AlibabaMachineUsageParser").Want(0, "sorted by time")
}

func TestMachineMetadataFormatter(t *testing.T) {
	round := clitest.File(t, "usage.csv", "a,4,0,50,,,,,\nb,4,0,50,,,,,\nc\"d,4,12,50,,,,,\n")
	clitest.Run(t, "mo", "local", "--input", round, "--set", "mo.spout.parser=AlibabaMachineUsageParser",
		"--set", "mo.sink.class=ConsoleSink", "--set", "mo.sink.formatter=MachineMetadataFormatter").Want(0, `"c""d",9,4000,"true",12,50`+"\n")
}
