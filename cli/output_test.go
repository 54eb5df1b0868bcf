package cli

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestEachTaskOfASinkHasItsOwnFile(t *testing.T) {
	for pattern, want := range map[string][]string{
		"out":                          {"out.0", "out.1"},
		"%(componentid)-%(taskid).txt": {"sink-6.txt", "sink-7.txt"},
		"new/%(taskindex)":             {"new"},
	} {
		folder := t.TempDir()
		result := clitest.Verified(t, "wc", "--records", "500", "--parallelism", "2", "--set", "wc.sink.path="+filepath.Join(folder, pattern))
		entries, _ := os.ReadDir(folder)
		lines := clitest.Lines(t, filepath.Join(folder, filepath.Dir(pattern), "*"))
		if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) || int64(len(lines)) != result.Sinks["sink"].Count {
			t.Errorf("%s: %v with %d lines, want %v with %d", pattern, entries, len(lines), want, result.Sinks["sink"].Count)
		}
	}
}

func TestASinkNeverWritesOverAnInput(t *testing.T) {
	input, settings := clitest.File(t, "in", "some words\n"), clitest.File(t, "wc.properties", "")
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(input, link); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{{input, input}, {input, link}, {filepath.Dir(input), input + ".out"}, {filepath.Dir(link), input}, {input, settings}, {"-", input}} {
		cmd := clitest.Command(t, "wc", "local", "--config", settings, "--input", c[0], "--set", "wc.sink.path="+c[1])
		cmd.Stdin, _ = os.Open(input)
		clitest.Finish(t, cmd).Want(2, "would write over or into the input")
	}
	if lines := clitest.Lines(t, input); !slices.Equal(lines, []string{"some words"}) {
		t.Errorf("the input is now %q", lines)
	}
}

func TestASinkThatCannotWriteFailsTheRun(t *testing.T) {
	clitest.Run(t, "wc", "local", "--input", clitest.File(t, "in", "水車"), "--set", "wc.sink.path="+clitest.File(t, "out", ""), "--set", "wc.sink.encoding=ISO-8859-1").
		Want(1, "sink: ", "not supported by encoding")
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full to stand for a full disk")
	}
	for _, flags := range [][]string{{"--records", "1"}, {"--parallelism", "2"}} {
		clitest.Run(t, append([]string{"wc", "local", "--set", "wc.sink.path=/dev/full"}, flags...)...).Want(1, "sink: write /dev/full: no space left")
	}
}

func TestAnInterruptDrainsFlushesAndReports(t *testing.T) {
	cmd := clitest.Command(t, "wc", "local", "--verify", "--json", "--parallelism", "2", "--rate", "5000", "--set", "wc.sink.class=ConsoleSink")
	var stdout strings.Builder
	cmd.Stdout = &stdout
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var printed int64
	for lines := bufio.NewScanner(stderr); lines.Scan(); printed++ {
		if printed == 100 {
			_ = cmd.Process.Signal(os.Interrupt)
		}
	}
	var result bench.Result
	if err := cmd.Wait(); err != nil || json.Unmarshal([]byte(stdout.String()), &result) != nil {
		t.Fatal(err, stdout.String())
	}
	if !*result.Verified || result.Sinks["sink"].Count != printed {
		t.Errorf("%d results were printed, and the result is %s", printed, &stdout)
	}
}

func TestTheMetricsHook(t *testing.T) {
	folder := t.TempDir()
	args := []string{"sd", "local", "--records", "3000", "--set", "metrics.enabled=true", "--set", "metrics.output=" + folder}
	clitest.Run(t, args...).Want(0)
	clitest.Run(t, args...).Want(0) // starts the files afresh
	for name, want := range map[string]string{
		"emitted.spout.1.csv":                     "t,count,mean_rate,m1_rate,m5_rate,m15_rate,rate_unit",
		"execute-latency.movingAverageBolt.2.csv": "t,count,max,mean,min,stddev,p50,p75,p95,p98,p99,p999,mean_rate,m1_rate,m5_rate,m15_rate,rate_unit,duration_unit",
	} {
		lines := clitest.Lines(t, filepath.Join(folder, name))
		if len(lines) < 2 || lines[0] != want || slices.Contains(lines[1:], want) {
			t.Fatalf("%s is %q", name, lines)
		}
		if last := strings.Split(lines[len(lines)-1], ","); len(last) != strings.Count(want, ",")+1 || last[1] != "3000" || slices.Contains(last, "") {
			t.Errorf("%s ends in %q", name, last)
		}
	}
	var received int
	for _, line := range clitest.Lines(t, filepath.Join(folder, "spikeDetectorBolt-received.csv")) {
		var row [2]int
		_ = json.Unmarshal([]byte("["+line+"]"), &row)
		received += row[1]
	}
	if received != 3000 {
		t.Errorf("the seconds add up to %d tuples, want 3000", received)
	}
	outcome := clitest.Run(t, append(args, "--set", "metrics.reporter=console,slf4j", "--set", "metrics.onlySink=true")...).
		Want(0, "metrics at ", "name=complete-latency.sink.4 count=")
	if strings.Contains(outcome.Stderr, "spout") {
		t.Errorf("more than the sink is reported:\n%s", outcome.Stderr)
	}
	clitest.Run(t, append(args, "--set", "metrics.output="+filepath.Join(clitest.File(t, "file", ""), "folder"))...).Want(1, "metrics.output")
}
