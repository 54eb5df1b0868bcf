package sustain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/fresh"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// ServeCommand is the word by which this executable must call [Serve].
const ServeCommand = "attempt"

// Terms say how an application is to be rated.
type Terms struct {
	App, Engine string
	Config      string
	Set         []string // they win over the rating's own pace and length
	Parallelism int
	Target      engine.Target

	Size      int  // make one run at this size; 0 to search
	PeakOnly  bool // run unpaced up to the busiest seconds
	Verify    bool
	MemoryMiB int // the most that a run's processes may hold; 0 for what the machine has
}

// Rater finds ratings.
type Rater struct {
	Warnings []string
	terms    Terms
	rules    *topology.Rating
	rating   Rating
}

// NewRater checks the terms for an application that has a rating.
func NewRater(app topology.App, terms Terms) (*Rater, error) {
	rules := app.Rating
	if terms.App = app.Name; terms.Size > rules.Largest {
		return nil, fmt.Errorf("--at is %d, want up to %d", terms.Size, rules.Largest)
	}
	cfg, err := config.Load(terms.Config, terms.Set...)
	if err != nil {
		return nil, err
	}
	if size, scope := config.Text(rules.SizeKey, "", ""), cfg.Scope(app.Prefix); size.OnCommandLine(scope) {
		return nil, fmt.Errorf("--set names %s, which sustain chooses; want --at for one run at a given %s", size.Key(scope), rules.Name)
	}
	trial, err := order{Terms: terms}.prepare()
	if err != nil {
		return nil, err
	}
	graph := trial.Plan.Topology
	if slices.ContainsFunc(graph.With(topology.SpoutRole), func(n *topology.Node) bool { return !n.Spout.Made }) {
		return nil, fmt.Errorf("the settings name an input, but only the generator's has any %s; run a file with %s local --set %s.spout.pace=1", rules.Name, app.Name, app.Prefix)
	}
	if !trial.Paced() || graph.Endless() {
		return nil, errors.New("the settings leave the input unpaced or endless, want a pace and an end for a rating")
	}
	rating := Rating{App: app.Name, Engine: trial.Engine, Name: rules.Name, Machine: bench.ThisMachine()}
	return &Rater{Warnings: trial.Warnings, terms: terms, rules: rules, rating: rating}, nil
}

// Rate makes the runs, each in a fresh process whose progress goes to log, and
// tells each to seen. If there is an error, the rating holds the attempts so far.
func (r *Rater) Rate(ctx context.Context, log io.Writer, seen func(Attempt)) (*Rating, error) {
	try := func(size int) error {
		o := order{Terms: r.terms}
		o.Size = size
		attempt, err := o.inFreshProcess(ctx, log)
		if err != nil {
			return fmt.Errorf("at %s = %d: %w", r.rules.Name, size, err)
		}
		r.rating.add(attempt)
		seen(attempt)
		return nil
	}
	if r.terms.Size > 0 {
		return &r.rating, try(r.terms.Size)
	}
	guess, err := r.guess(ctx, log)
	if err == nil {
		err = r.rating.search(guess, r.rules.Largest, try)
	}
	return &r.rating, err
}

// guess returns the size whose peak is as fast as a short unpaced run.
func (r *Rater) guess(ctx context.Context, log io.Writer) (int, error) {
	probe, err := order{Terms: r.terms, Probe: true}.inFreshProcess(ctx, log)
	if err != nil || probe.Result == nil {
		return 0, err
	}
	return int(probe.Result.Throughput / r.rules.PeakRate), nil
}

// order is one run, as its process is told it.
type order struct {
	Terms
	Probe bool // a short unpaced run
}

type reply struct {
	Attempt Attempt
	Error   string
}

// The size and the longest time of a probe.
const (
	probeSize    = 16
	probeRuntime = 15 * time.Second
)

func (o order) prepare() (*bench.Trial, error) {
	app, err := topology.Find(o.App)
	if err != nil {
		return nil, err
	}
	job := bench.Job{
		App: app, Options: topology.Options{Parallelism: o.Parallelism}, Engine: o.Engine, Target: o.Target,
		Verify: o.Verify, Warmup: new(time.Duration),
	}
	rules := app.Rating
	set := func(key string, value int) string { return fmt.Sprint(app.Prefix, ".", key, "=", value) }
	settings := []string{set("spout.pace", 1), set(rules.SecondsKey, rules.Seconds)}
	if o.PeakOnly {
		settings = append(settings, set("spout.pace_from", rules.Seconds-rules.PeakSeconds))
	}
	settings = append(append(settings, o.Set...), set(rules.SizeKey, max(o.Size, 1)))
	if o.Probe {
		settings = append(settings, set("spout.pace", 0), set("spout.pace_from", 0), set(rules.SizeKey, min(probeSize, rules.Largest)))
		job.Verify, job.Runtime = false, probeRuntime
	}
	if job.Config, err = config.Load(o.Config, settings...); err != nil {
		return nil, err
	}
	return bench.Prepare(job)
}

func (o order) inFreshProcess(ctx context.Context, log io.Writer) (Attempt, error) {
	var r reply
	err := fresh.Call(ctx, ServeCommand, o, &r, func(cmd *exec.Cmd) error {
		// Large state with no pointers is quick to collect, so little garbage need be left about.
		cmd.Stdout, cmd.Env = log, append([]string{"GOGC=25"}, os.Environ()...)
		return cmd.Start()
	})
	if err == nil && r.Error != "" {
		err = errors.New(r.Error)
	}
	if ctx.Err() != nil {
		return Attempt{}, errors.New("interrupted")
	}
	if cause := lackOfMemory(err); cause != "" {
		return Attempt{Size: o.Size, Limit: MemoryLimit, Cause: cause, Second: r.Attempt.Second}, nil
	}
	return r.Attempt, err
}

// lackOfMemory says how err shows that memory ran out before the watch saw it, if it does.
func lackOfMemory(err error) string {
	if err == nil {
		return ""
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
		return "its process was killed, as the kernel does when a machine or container has no memory left"
	}
	for line := range strings.Lines(err.Error()) {
		if strings.Contains(line, "java.lang.OutOfMemoryError") || strings.Contains(line, "runtime: out of memory") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
