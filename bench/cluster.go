package bench

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// NativeApp is the one application that an engine can run without the bridge.
const NativeApp = "pass-through"

// jobName is what both engines take, and what is safe as a file's name.
var jobName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$`)

func (t *Trial) settleTarget(cfg config.Scope) {
	target := &t.Target
	if _, clustered := t.Executor.(engine.Clustered); !clustered && (target.Remote || target.Native) {
		cfg.Fail(fmt.Errorf("--engine is %s, which runs in this process alone; remote and --native want flink or storm", t.Engine))
	}
	if !target.Remote && cmp.Or(target.Address, target.Advertise, target.Worker) != "" {
		cfg.Fail(errors.New("--cluster, --advertise and --worker are for a running cluster, want remote in place of local"))
	}
	if target.Name != "" && !jobName.MatchString(target.Name) {
		cfg.Fail(fmt.Errorf("--topology-name is %q, want up to 100 letters, digits, - and _", target.Name))
	}
	target.Name = cmp.Or(target.Name, t.App.Name)
	if !target.Native {
		return
	}
	if t.Options.Replay = true; t.App.Name != NativeApp {
		cfg.Fail(fmt.Errorf("--native runs no application code, want %s in place of %s", NativeApp, t.App.Name))
	}
	if t.Verify || t.load.Paced() {
		cfg.Fail(errors.New("--native drops its records as fast as it can, want no --verify, rate or pace"))
	}
}

// The shares above which the Go side counts as a run's limit.
const (
	limitingCPUShare  = 0.5
	limitingWaitShare = 0.75
)

// GoLimitedNote starts the note of a run that was over one of them.
const GoLimitedNote = "the limit was the Go side"

func (t *Trial) addCluster(r *Result, c *engine.Cluster) {
	if r.Cluster = c; c == nil {
		return
	}
	r.CPUSeconds += c.JVMs.CPUSeconds + c.Workers.CPUSeconds
	r.PeakRSSBytes += c.JVMs.PeakRSSBytes + c.Workers.PeakRSSBytes
	var cause string
	switch {
	case c.Native:
		r.Notes = append(r.Notes, "this is the native control: Java looped the records and dropped them, and no sink saw one")
		return
	case t.load.Paced() || r.Seconds < 1:
		return
	case c.WorkerCPUShare > limitingCPUShare:
		cause = fmt.Sprintf("the workers took %.0f%% of the CPU time", 100*c.WorkerCPUShare)
	case c.WorkerWaitShare > limitingWaitShare:
		cause = fmt.Sprintf("a task's worker was busy %.0f%% of the time", 100*c.WorkerWaitShare)
	default:
		return
	}
	note := fmt.Sprintf("%s, not %s: %s", GoLimitedNote, t.Engine, cause)
	if c.GoLimited = true; slices.ContainsFunc(t.Plan.Topology.Nodes, func(n *topology.Node) bool { return n.Spout.Live }) {
		note += "; that holds only if the live input came faster than it was read"
	} else if !t.Options.Replay {
		note += "; --replay takes reading and parsing out of the measurement"
	}
	r.Notes = append(r.Notes, note)
}
