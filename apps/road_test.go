package apps_test

import (
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestARoadsBadLinesAreCountedAndNamed(t *testing.T) {
	t.Parallel()
	input := clitest.File(t, "road", `0,5,1,30,0,0,0,3,16000,-1,-1,-1,-1,-1,-1
0,5,2,30,0,5,0,3,16000,-1,-1,-1,-1,-1,-1
1,5,3,30,0,0,0,3,16000,-1,-1,-1,-1,-1,-1
0,5,4,30
0,4,5,30,0,0,0,3,16000,-1,-1,-1,-1,-1,-1
`)
	clitest.Run(t, "lr", "local", "--input", input).
		Want(0, "unreadable lines: 3", "road:2: lane is 5", "road:3: type is 1", "road:4:", "out of order: 1", "toll: 1")
}

func TestGeneratedCongestionLeadsToTolls(t *testing.T) {
	t.Parallel()
	counts := func(seconds string) (notified, charged, warned int64) {
		sinks := clitest.Run(t, strings.Fields("lr local --json --set lr.generator.seconds="+seconds)...).Want(0).Result().Sinks
		return sinks["toll"].Count, sinks["assessment"].Count, sinks["accident"].Count
	}
	if _, charged, _ := counts("300"); charged > 0 {
		t.Errorf("%d tolls are charged in the first five minutes, want none", charged)
	}
	if _, charged, _ := counts("900"); charged == 0 {
		t.Error("no toll is charged in the first quarter of an hour")
	}
	if notified, charged, warned := counts("10800"); charged < notified*8/10 || warned < 10_000 || warned > 100_000 {
		t.Errorf("of %d tolls %d are charged, with %d alerts; want over 80%%, and some tens of thousands", notified, charged, warned)
	}
}
