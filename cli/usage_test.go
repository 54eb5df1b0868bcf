package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestBadUsageSaysWhatWouldDo(t *testing.T) {
	for command, want := range map[string]string{
		"word-cont local":                             "did you mean word-count?",
		"wc":                                          "want local",
		"wc local --records 1.5":                      "want a whole number from 1",
		"wc local --rate NaN":                         "want a number from",
		"wc local --parallelism 1000":                 "want a number up to 256",
		"wc local --engine spark":                     `--engine is "spark"`,
		"wc local --runtime 1 --warmup 1":             "--warmup takes up all of --runtime",
		"wc local --input - --verify":                 "can be read only once",
		"wc local --input books=x":                    `--input names the spout "books"`,
		"wc local --set wc.spliter.mode=ascii":        "did you mean wc.splitter.mode?",
		"wc local --set wc.sink.class=a.FileSnk":      "did you mean FileSink?",
		"wc local --set wc.sink.class=FileSink":       "wc.sink.path is not set",
		"wc local --set wc.sink.path=%(task)":         "want %(taskid)",
		"wc local --set wc.spout.pace=1 --rate 5":     "want one or the other",
		"sd local --set sd.spout.parser=StringParser": "want DelimitedParser, JsonPathParser or SensorParser",
		"tt local --set tt.counter.frequency=20":      "no less than the counter's frequency",
	} {
		clitest.Run(t, strings.Fields(command)...).Want(2, want)
	}
}

// timings are what differs from run to run in a summary.
var timings = regexp.MustCompile(`(?m)^(  (?:throughput|latency|resources) +).*$|[0-9.]+ s$`)

func TestGoldenOutput(t *testing.T) {
	for name, command := range map[string]string{
		"summary":  "sd local --input ../apps/testdata/spike-detection/cases/small/input.dat --verify",
		"describe": "describe trending-topics --parallelism 2",
		"dot":      "describe word-count --dot --set topology.fuse=forward",
		"generate": "generate fraud-detection --records 3",
	} {
		got, path := timings.ReplaceAllString(clitest.Run(t, strings.Fields(command)...).Want(0).Stdout, "$1..."), "testdata/"+name+".txt"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("bench-submit %s differs from %s (go test ./cli -update rewrites that):\n%s", command, path, got)
		}
	}
}

func TestListShowsEveryKindOfPart(t *testing.T) {
	clitest.Run(t, "list").Want(0, "word-count (wc)", "FileSpout", "SensorParser", "TweetGenerator", "JsonFormatter", "NullSink")
	clitest.Run(t, "list", "spouts").Want(0, "<prefix>.spout.path", "BufferedReaderSpout")
}
