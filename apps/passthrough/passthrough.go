// Package passthrough asks nothing of its input: it moves lines from any spout
// to any sink, over one keyed edge.
//
// It is the control for the suite itself. On Flink and Storm the edge crosses
// the engine, so its speed beside that of --native is the bridge's cost. It
// also measures a spout or a sink alone.
//
//	spout -text-> sink
package passthrough

import (
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	topology.Register(topology.App{
		Name:    "pass-through",
		Prefix:  "pt",
		Summary: "moves lines over one keyed edge, as a control for an engine or a connector",
		Aside:   true,
		Wire:    wire,
	})
}

var (
	input  = spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"}
	byText = topology.By("text", func(line *record.Text) string { return line.Text })
)

func wire(t *topology.Topology) {
	lines := spout.From[record.Text](t, input)
	sink.ByKey(sink.Spec{}, byText, lines)
}
