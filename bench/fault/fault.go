// Package fault hurts a run on a schedule, and works out what that cost.
//
// [Parse] reads a planned fault. A [Test] strikes the run, samples its progress
// and keeps a hash of each result that the sinks flush. Its [Report] sets those
// beside the reference interpreter's. Package bench is its one caller.
package fault

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// Planned is a fault and its time.
type Planned struct {
	engine.Fault
	At     time.Duration // after the sources' start
	Target string        // for people
}

const (
	usualLength = 2 * time.Second
	longest     = 24 * time.Hour
)

var (
	syntax = regexp.MustCompile(`^([^:@]+)(?::([^@]+?)(?:\.(\d+))?)?@([^+]+)(?:\+(.+))?$`)
	kinds  = map[string]engine.FaultKind{
		"kill": engine.Kill, "pause": engine.Pause, "stall": engine.Stall,
		"kill-worker": engine.Kill, "pause-worker": engine.Pause, "stall-sink": engine.Stall,
	}
)

// Parse reads KIND[:COMPONENT[.TASK]]@TIME[+LENGTH]. The usual target is the
// first task of the last bolt, or for a stall of the first sink.
func Parse(text string, plan *engine.Plan) (Planned, error) {
	fail := func(format string, args ...any) (Planned, error) {
		return Planned{}, fmt.Errorf("--fault is %q, "+format, append([]any{text}, args...)...)
	}
	parts := syntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return fail("want KIND[:COMPONENT[.TASK]]@TIME[+LENGTH], such as kill@10 or pause@5+2")
	}
	p := Planned{Fault: engine.Fault{Kind: kinds[strings.ToLower(parts[1])]}, At: seconds(parts[4])}
	if p.Kind != engine.Kill {
		p.Length = seconds(cmp.Or(parts[5], usualLength.String()))
	}
	switch {
	case p.Kind == "":
		return fail("want the kind kill, pause or stall")
	case p.At < 0 || p.Length < 0:
		return fail("want times in seconds or with a unit, such as 2.5 or 500ms, up to a day")
	case p.Kind == engine.Kill && parts[5] != "":
		return fail("but a kill has no length")
	}
	targets := plan.Topology.Nodes
	if p.Kind == engine.Stall {
		targets = plan.Topology.With(topology.SinkRole)
	}
	n := usualTarget(plan.Topology, p.Kind)
	if name := parts[2]; name != "" {
		i := slices.IndexFunc(targets, func(n *topology.Node) bool { return strings.EqualFold(n.Name, name) || strings.EqualFold(n.Key, name) })
		if i < 0 {
			return fail("want one of the components %q", names(targets))
		}
		n = targets[i]
	}
	if p.Task, _ = strconv.Atoi(cmp.Or(parts[3], "0")); p.Task >= n.Tasks {
		return fail("want a task of %s from 0 to %d", n.Name, n.Tasks-1)
	}
	stage := plan.StageOf(n)
	if p.Stage, p.Sink, p.Target = stage.ID, n.ID, stage.Name(); p.Kind == engine.Stall {
		p.Target = n.Name
	}
	p.Target = fmt.Sprintf("task %d of %s", p.Task, p.Target)
	return p, nil
}

func usualTarget(t *topology.Topology, kind engine.FaultKind) *topology.Node {
	if bolts := t.With(topology.BoltRole); kind != engine.Stall && len(bolts) > 0 {
		return bolts[len(bolts)-1]
	}
	return t.With(topology.SinkRole)[0]
}

func names(nodes []*topology.Node) (all []string) {
	for _, n := range nodes {
		all = append(all, n.Name)
	}
	return all
}

// seconds reads a time, whose unit is seconds unless it has one. It is negative if the text is none.
func seconds(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d > longest {
		return -1
	}
	return d
}
