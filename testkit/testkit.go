// Package testkit feeds a part or a whole topology in a test, and returns what
// came out. Each call returns once all its work is done, and needs no server.
//
// [Parse], [Generate] and [Format] try one registered plugin. [Feed] runs bolts
// over tuples, and [Run] an application over text. Those two use the embedded
// engine and then the reference interpreter, as --verify does: so each handler
// sees its input twice, and one that keeps state of its own fails the test.
//
// Settings are KEY=VALUE, as for --set, and the prefix app. stands for any
// application's. A fault in them ends the test. The package registers no
// application, spout or sink: a test imports those that it needs.
package testkit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	_ "github.com/millrace-bench/millrace/engine/embedded" // the engine of every run
	"github.com/millrace-bench/millrace/topology"
)

// anyPrefix stands for an application's prefix, and is the prefix where there is no application.
const anyPrefix = "app"

// Job says what to run. With no input, the settings choose it, as they do for the command.
type Job struct {
	App         string            // a registered application's name or prefix, or a topology file's path
	Input       string            // the text that every spout reads, as a file named input
	Inputs      map[string]string // the text for single spouts, each as a file with the spout's name
	Set         []string
	Records     int64 // as --records; an endless input needs it
	Parallelism int   // as --parallelism
}

// Run runs an application to the end of its input. A failure ends the test.
func Run(t testing.TB, job Job) *Outcome {
	t.Helper()
	outcome, err := Try(t, job)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// Refused wants the job to fail, with each of the texts in its error.
func Refused(t testing.TB, job Job, texts ...string) {
	t.Helper()
	_, err := Try(t, job)
	if err == nil {
		t.Fatalf("%s ran, want a failure with %q", job.App, texts)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%s: the error lacks %q: %v", job.App, text, err)
		}
	}
}

// Try is Run, but returns the failure.
func Try(t testing.TB, job Job) (*Outcome, error) {
	t.Helper()
	app, err := topology.Find(job.App)
	if err != nil {
		t.Fatalf("%v\nthe test must import the package that registers it", err)
	}
	return run(t, app, job)
}

func run(t testing.TB, app topology.App, job Job) (*Outcome, error) {
	t.Helper()
	trial, err := bench.Prepare(bench.Job{
		App: app, Config: load(t, app.Prefix, job.Set), Engine: "go", Records: job.Records,
		Options: topology.Options{Parallelism: job.Parallelism, Inputs: writeInputs(t, job)},
	})
	if err != nil {
		return nil, err
	}
	graph := trial.Plan.Topology
	if graph.Endless() && job.Records == 0 {
		t.Fatalf("the input of %s has no end, want an Input or a number of Records", app.Name)
	}
	trial.Verify = !slices.ContainsFunc(graph.Nodes, func(n *topology.Node) bool { return n.Spout.OneOff != "" })
	o := newOutcome(t, graph)
	trial.Executor = watched{Engine: trial.Executor, outcome: o}
	var console lockedText
	o.Result, err = trial.Run(t.Context(), bench.Session{Stdin: strings.NewReader(""), Console: &console, Log: t.Output()})
	if o.Console = console.text.String(); err != nil && o.Result != nil {
		err = fmt.Errorf("%w\n%s", err, strings.Join(slices.Concat(o.Mismatches, o.Remarks()), "\n"))
	}
	return o, err
}

func load(t testing.TB, prefix string, settings []string) *config.Config {
	t.Helper()
	settings = slices.Clone(settings)
	for i, setting := range settings {
		if rest, ok := strings.CutPrefix(setting, anyPrefix+"."); ok {
			settings[i] = prefix + "." + rest
		}
	}
	cfg, err := config.Load("", settings...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// writeInputs returns the paths of the job's texts, by spout.
func writeInputs(t testing.TB, job Job) map[string]string {
	t.Helper()
	texts, paths := map[string]string{}, map[string]string{}
	if maps.Copy(texts, job.Inputs); job.Input != "" {
		texts[""] = job.Input
	}
	for spout, text := range texts {
		paths[spout] = filepath.Join(t.TempDir(), cmp.Or(spout, "input"))
		if err := os.WriteFile(paths[spout], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// watched is an engine that notes the checks which fail at the end of a run.
type watched struct {
	engine.Engine
	outcome *Outcome
}

func (w watched) Execute(ctx context.Context, run *engine.Run) error {
	err := w.Engine.Execute(ctx, run)
	for _, n := range run.Plan.Topology.Nodes {
		for _, fault := range slices.Sorted(maps.Keys(run.Metrics.Total(n.ID).Faults)) {
			w.outcome.Unhealthy = append(w.outcome.Unhealthy, n.Name+": "+fault)
		}
	}
	return err
}
