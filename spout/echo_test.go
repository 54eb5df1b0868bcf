package spout_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

// The application "echo" gives each record's text with its stream time, and
// panics if they come out of order. Its parser cuts a line at commas, and cannot read one that holds "bad".
func init() {
	topology.Register(topology.App{Name: "echo", Prefix: "ec", Wire: func(t *topology.Topology) {
		texts := spout.From[record.Text](t, spout.Spec{Parser: "CommaParser", Generator: "RandomSentenceGenerator"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "check", Ordered: true}, topology.Global(texts, checkOrder)))
	}})
	parser.Register(config.Part{Name: "CommaParser"}, func(config.Scope) parser.Parser[record.Text] { return commaParser{} })
	_, file, _ := config.Find[sink.New](&sink.Classes, "FileSink")
	sink.Register(config.Part{Name: "GatedSink"}, func(setup *sink.Setup) topology.OpenSink {
		open, gate := file(setup), sink.Path.Get(setup.Config)+".gate"
		return func(env topology.Env) (topology.Writer, error) {
			w, err := open(env)
			return gated{w, gate}, err
		}
	})
}

type echoed struct {
	Text string `json:"text"`
	Time int64  `json:"time"`
}

func checkOrder(r *record.Text, next *topology.Place, out *topology.Out[echoed]) {
	if out.Place().Before(*next) {
		panic(fmt.Sprintf("%q has the place %v, want %v or later", r.Text, out.Place(), *next))
	}
	*next = out.Place().Next()
	out.Emit(echoed{Text: r.Text, Time: out.Time()})
}

type commaParser struct{}

func (commaParser) Parse(line string, records []record.Text) ([]record.Text, error) {
	if strings.Contains(line, "bad") {
		return records, errors.New("it is bad")
	}
	for piece := range strings.SplitSeq(line, ",") {
		records = append(records, record.Text{Text: piece})
	}
	return records, nil
}

// gated is a sink whose flush waits while a file is empty, and fails if that has content.
type gated struct {
	topology.Writer
	gate string
}

func (g gated) Flush() error {
	for text, err := os.ReadFile(g.gate); err == nil; text, err = os.ReadFile(g.gate) {
		if len(text) > 0 {
			return errors.New(string(text))
		}
		_ = os.WriteFile(g.gate+".reached", nil, 0o600)
		time.Sleep(5 * time.Millisecond)
	}
	return g.Writer.Flush()
}

// echo is a run of that application.
type echo struct {
	*clitest.Running
	t    *testing.T
	path string
}

// arguments turns each key=value into --set under the prefix, and leaves flags as they are.
func arguments(app string, words ...string) []string {
	args := []string{app, "local", "--json"}
	for _, word := range words {
		if !strings.HasPrefix(word, "--") {
			word = "--set=" + app + "." + word
		}
		args = append(args, word)
	}
	return args
}

// startEcho returns once the spout is open, which it is before the sink.
func startEcho(t *testing.T, words ...string) echo {
	t.Helper()
	e := echo{t: t, path: filepath.Join(t.TempDir(), "out")}
	words = append([]string{"sink.class=GatedSink", "sink.formatter=JsonFormatter", "sink.path=" + e.path, "--warmup=0"}, words...)
	e.Running = clitest.Background(t, arguments("ec", words...)...)
	e.untilExists(e.path)
	return e
}

func (e echo) untilExists(path string) {
	e.t.Helper()
	e.Until("there is "+path, func() bool { _, err := os.Stat(path); return err == nil })
}

func (e echo) closeGate()        { write(e.t, e.path+".gate", "") }
func (e echo) breakGate()        { write(e.t, e.path+".gate", "the sink broke") }
func (e echo) openGate()         { check(e.t, os.Remove(e.path+".gate")) }
func (e echo) untilGateReached() { e.t.Helper(); e.untilExists(e.path + ".gate.reached") }

func (e echo) results() (all []echoed) {
	for _, line := range clitest.Lines(e.t, e.path) {
		var r echoed
		if json.Unmarshal([]byte(line), &r) == nil { // the last may be half written
			all = append(all, r)
		}
	}
	return all
}

func (e echo) texts() (all []string) {
	for _, r := range e.results() {
		all = append(all, r.Text)
	}
	return all
}

func (e echo) untilResults(n int) {
	e.t.Helper()
	e.Until(fmt.Sprint("there are ", n, " results"), func() bool { return len(e.results()) >= n })
}

// want compares the texts so far, in any order.
func (e echo) want(texts ...string) {
	e.t.Helper()
	sameTexts(e.t, e.texts(), texts)
}

func sameTexts(t *testing.T, got, want []string) {
	t.Helper()
	if got, want := slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Fatalf("got %d texts, want %d\n got %.500s\nwant %.500s", len(got), len(want), fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
	}
}

func numbered(prefix string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprint(prefix, i)
	}
	return texts
}

// tally returns the count of the tally whose name holds the text.
func tally(r bench.Result, text string) int64 {
	for _, t := range r.Tallies {
		if strings.Contains(t.Name, text) {
			return t.Count
		}
	}
	return 0
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a file appear whole.
func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path+".tmp", []byte(text), 0o600))
	check(t, os.Rename(path+".tmp", path))
}
