package flow

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

// link finds what feeds each component, and breaks those on a cycle.
func (f *file) link() {
	var before []*component // what feeds a component that does not say: the spouts, and then the last bolt so far
	for _, c := range f.components {
		if c.role == topology.SpoutRole {
			before = append(before, c)
			continue
		}
		if c.inputs = before; c.from != nil {
			c.inputs = f.inputsOf(c)
		}
		c.broken = c.broken || len(c.inputs) == 0
		for _, input := range c.inputs {
			input.takers = append(input.takers, c)
		}
		if c.role == topology.BoltRole {
			before = []*component{c}
		}
	}
	done := map[*component]bool{}
	for _, c := range f.components {
		f.breakCycles(c, nil, done)
	}
	if len(f.faults) > 0 { // one of them may be why a stream is not taken
		return
	}
	for _, c := range f.components {
		if c.role != topology.SinkRole && len(c.takers) == 0 {
			f.fail(c.line, "nothing takes the events of %s, want a bolt or a sink with from: %[1]s", c.name)
		}
	}
}

func (f *file) inputsOf(c *component) (inputs []*component) {
	var names []string
	for _, other := range f.components {
		if other.role != topology.SinkRole && other != c {
			names = append(names, other.name)
		}
	}
	items := c.from.within
	if c.from.kind != yaml.SequenceNode || len(items) == 0 {
		items = []*node{c.from}
	}
	for _, item := range items {
		switch input := f.named(item.text); {
		case input == nil || input.role == topology.SinkRole:
			f.fail(item.line, "from is %q, want one or a list of the spouts and bolts: %s%s", item.text, strings.Join(names, ", "), config.DidYouMean(item.text, names))
			c.broken = true
		case slices.Contains(inputs, input):
			f.fail(item.line, "from has %s twice, want it once", input.name)
		default:
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// breakCycles walks upstream from c. path is the components that it feeds, the nearest first.
func (f *file) breakCycles(c *component, path []string, done map[*component]bool) {
	if i := slices.Index(path, c.name); i >= 0 {
		f.fail(c.fromLine(), "%s -> %s is a cycle, want from: to name only what comes before %[1]s", c.name, strings.Join(path[:i+1], " -> "))
		c.broken = true
		return
	}
	if !done[c] {
		done[c] = true
		for _, input := range c.inputs {
			f.breakCycles(input, append([]string{c.name}, path...), done)
		}
	}
}

func (c *component) fromLine() int {
	if c.from != nil {
		return c.from.line
	}
	return c.line
}
