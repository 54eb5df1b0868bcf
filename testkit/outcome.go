package testkit

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/topology"
)

// Outcome is what came of a run: its result as --json gives it, and all that the sinks took.
//
// A sink has the name that it has in Sinks, and "" stands for the only one.
// Its results are in the order of their arrival, which is free if there are several tasks.
type Outcome struct {
	*bench.Result
	Console   string   // what sinks wrote to standard output
	Unhealthy []string // the health checks that failed at the end, each as "component: fault"

	t     testing.TB
	cfg   config.Scope
	taken map[string]*taken
}

// Results returns the tuples that a sink took.
func Results[T any](o *Outcome, sink string) (tuples []T) {
	o.t.Helper()
	from := o.sink(sink)
	if found, want := from.layout.Schema.Go, reflect.TypeFor[T](); found != want {
		o.t.Fatalf("the sink takes %s, not %s", found, want)
	}
	for _, batch := range from.batches {
		tuples = append(tuples, topology.Tuples[T](batch)...)
	}
	return tuples
}

// Rows returns what a sink took as JsonFormatter writes it, for [SameRows].
func (o *Outcome) Rows(sink string) (rows []string) {
	o.t.Helper()
	from := o.sink(sink)
	tuples, present := from.layout.Schema, func(b topology.Batch) topology.Batch { return b }
	if view := from.sink.View; view != nil {
		tuples, present = view.Schema, view.Start()
	}
	format, err := find[formatter.New](o.t, &formatter.Formatters, "JsonFormatter")(o.cfg, tuples)
	if err != nil {
		o.t.Fatal(err)
	}
	for _, batch := range from.batches {
		batch = present(batch)
		for i := range batch.Len() {
			rows = append(rows, string(format(nil, batch.Tuple(i), topology.Sender{})))
		}
	}
	return rows
}

// Counted returns the count of a tally.
func (o *Outcome) Counted(tally *topology.Tally) int64 {
	for _, counted := range o.Tallies {
		if counted.Name == tally.Name {
			return counted.Count
		}
	}
	return 0
}

// Remarks returns a line for each tally, with its examples and advice, and the run's notes.
func (o *Outcome) Remarks() (lines []string) {
	for _, tally := range o.Tallies {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %d %s %s", tally.Name, tally.Count, strings.Join(tally.Examples, "; "), tally.Advice)))
	}
	return append(lines, o.Notes...)
}

// Remarked wants the text to be in one of the Remarks.
func (o *Outcome) Remarked(text string) {
	o.t.Helper()
	if all := strings.Join(o.Remarks(), "\n"); !strings.Contains(all, text) {
		o.t.Errorf("the run's remarks lack %q:\n%s", text, all)
	}
}

func (o *Outcome) sink(name string) *taken {
	o.t.Helper()
	names := slices.Sorted(maps.Keys(o.taken))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if o.taken[name] == nil {
		o.t.Fatalf("the sink is %q, want one of %q", name, names)
	}
	return o.taken[name]
}

// newOutcome has each sink keep a copy of its results, and then write them as usual.
func newOutcome(t testing.TB, graph *topology.Topology) *Outcome {
	o := &Outcome{t: t, cfg: graph.Config, taken: map[string]*taken{}}
	for _, n := range graph.With(topology.SinkRole) {
		open, all := n.Sink, &taken{layout: n.Inputs[0].From.Layout, sink: *n}
		n.View = nil // the copies are of the tuples themselves
		o.taken[cmp.Or(n.Key, n.Name)] = all
		n.Sink = func(env topology.Env) (topology.Writer, error) {
			writer, err := open(env)
			return copying{Writer: writer, to: all, present: all.sink.Presenter()}, err
		}
	}
	return o
}

// taken is the results of all tasks of one sink.
type taken struct {
	sink    topology.Node
	layout  *topology.Layout
	mu      sync.Mutex
	batches []topology.Batch
}

type copying struct {
	topology.Writer
	to      *taken
	present func(topology.Batch) topology.Batch
}

func (c copying) Write(results topology.Batch, from topology.Sender) error {
	kept := c.to.layout.NewBatch(max(results.Len(), 1))
	kept.Append(results)
	c.to.mu.Lock()
	c.to.batches = append(c.to.batches, kept)
	c.to.mu.Unlock()
	return c.Writer.Write(c.present(results), from)
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}
