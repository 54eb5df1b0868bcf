package sink_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/sink"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

// set turns settings of word-count into flags.
func set(settings ...string) (flags []string) {
	for _, setting := range settings {
		flags = append(flags, "--set", "wc."+setting)
	}
	return flags
}

func with(settings []string, more ...string) []string { return slices.Concat(settings, more) }

// wordCount runs word-count on a file.
func wordCount(t *testing.T, input string, settings ...string) clitest.Outcome {
	t.Helper()
	return clitest.Run(t, append([]string{"wc", "local", "--json", "--input", input}, set(settings...)...)...)
}

const books = "../data/books.dat"

// inFile returns what a file sink gets from an input: the results that every other sink must deliver.
func inFile(t *testing.T, input string, settings ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "results")
	wordCount(t, input, with(settings, "sink.path="+path)...).Want(0)
	return clitest.Lines(t, path+"*")
}

func generated(t *testing.T, records int, args ...string) clitest.Outcome {
	t.Helper()
	return clitest.Run(t, append([]string{"generate", "wc", "--records", fmt.Sprint(records)}, args...)...).Want(0)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func sorted(items []string) []string { return slices.Sorted(slices.Values(items)) }

func same(t *testing.T, got, want []string) {
	t.Helper()
	if len(want) == 0 {
		t.Fatal("the test wants nothing")
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("got %d lines, want %d; from line %d, got %q, want %q", len(got), len(want), i+1, got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
		}
	}
}

func tally(result bench.Result, name string) (count int64) {
	for _, tally := range result.Tallies {
		if tally.Name == name {
			count += tally.Count
		}
	}
	return count
}

// finalCounts returns "word<tab>count" for the last result of each word, sorted.
func finalCounts(t *testing.T, input string, count func(last int) int) []string {
	last := map[string]string{}
	for _, line := range inFile(t, input, "sink.formatter=JsonFormatter") {
		var result struct {
			Word  string
			Count int
		}
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			t.Fatal(err)
		}
		last[result.Word] = fmt.Sprint(result.Word, "\t", count(result.Count))
	}
	return slices.Sorted(maps.Values(last))
}

func itself(n int) int { return n }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// live is a run of word-count that a test feeds a word at a time, and each word only once.
type live struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr bytes.Buffer
	want           []string // its results so far
}

func start(t *testing.T, settings ...string) *live {
	t.Helper()
	l := &live{t: t, cmd: clitest.Command(t, append([]string{"wc", "local", "--json", "--input", "-"}, set(settings...)...)...)}
	l.cmd.Stdout, l.cmd.Stderr = &l.stdout, &l.stderr
	l.stdin, _ = l.cmd.StdinPipe()
	if err := l.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return l
}

const portion = 300

func (l *live) feed() {
	var text []byte
	for range portion {
		word := strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprintf("%05d", len(l.want)))
		text, l.want = append(append(text, word...), '\n'), append(l.want, "word="+word+", count=1")
	}
	_, _ = l.stdin.Write(text) // finish tells why it failed
}

func (l *live) finish() (result bench.Result) {
	l.t.Helper()
	l.stdin.Close()
	if err := l.cmd.Wait(); err != nil || json.Unmarshal(l.stdout.Bytes(), &result) != nil {
		l.t.Fatalf("%v\n%s%s", err, &l.stdout, &l.stderr)
	}
	return result
}

// outage feeds runs before, while and after their server is down. held counts what the server has of each run.
func outage(t *testing.T, held func() int, stop, restart func(), runs ...*live) {
	t.Helper()
	feed := func() {
		for _, run := range runs {
			run.feed()
		}
	}
	feed()
	eventually(t, "the first results", func() bool { return held() == portion })
	stop()
	feed()
	restart()
	feed()
}

// lostNothing checks that all of a run's results arrived, in order, and that it owned up to the fault and any repeats.
func (l *live) lostNothing(read func() []string) {
	l.t.Helper()
	result := l.finish()
	got, seen := read(), map[string]bool{}
	all := len(got)
	got = slices.DeleteFunc(got, func(line string) bool {
		repeated := seen[line]
		seen[line] = true
		return repeated
	})
	same(l.t, got, l.want)
	if tally(result, connect.Reconnects.Name) == 0 || int64(all-len(got)) > tally(result, sink.Repeats.Name) {
		l.t.Errorf("%d results came twice, and the tallies are %+v; want a reconnect, and every repeat counted", all-len(got), result.Tallies)
	}
}
