package results

import (
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// Graph is a topology with the rates at which it ran, warm-up included.
type Graph struct {
	Nodes []Node `json:"nodes"` // each after those that feed it
	Edges []Edge `json:"edges"`
}

// Node is a component. Its rates are in tuples a second.
type Node struct {
	Name  string        `json:"name"`
	Role  topology.Role `json:"role"`
	Stage int           `json:"stage"`
	Tasks int           `json:"tasks"`
	In    float64       `json:"in"`
	Out   float64       `json:"out"`
	Busy  float64       `json:"busy"` // the share of the time that its busiest task spent in its code
}

// Edge joins two nodes, given by their indexes.
type Edge struct {
	From     int               `json:"from"`
	To       int               `json:"to"`
	Stream   string            `json:"stream,omitempty"`
	Grouping topology.Grouping `json:"grouping"`
	Key      string            `json:"key,omitempty"`
	Fused    bool              `json:"fused,omitempty"`
	Rate     float64           `json:"rate"`
}

// GraphOf returns the graph of a run that has lasted so many seconds, above 0. The run may still go on.
func GraphOf(run *engine.Run, seconds float64) *Graph {
	g := &Graph{}
	for _, n := range run.Plan.Topology.Nodes {
		total := run.Metrics.Total(n.ID)
		node := Node{
			Name: n.Name, Role: n.Role, Stage: run.Plan.StageOf(n).ID, Tasks: n.Tasks,
			In: float64(total.In()) / seconds, Out: float64(total.Emitted) / seconds,
		}
		for _, task := range run.Metrics.Components[n.ID] {
			task.Update(func(c *metrics.Counts) { node.Busy = max(node.Busy, time.Duration(c.Busy).Seconds()/seconds) })
		}
		g.Nodes = append(g.Nodes, node)
		for _, e := range n.Inputs {
			edge := Edge{From: e.From.From.ID, To: n.ID, Stream: e.From.Name, Grouping: e.Grouping, Key: e.Key, Fused: run.Plan.Fused(e)}
			if e.Index < len(total.Received) {
				edge.Rate = float64(total.Received[e.Index]) / seconds
			}
			g.Edges = append(g.Edges, edge)
		}
	}
	return g
}

// Bottleneck returns the index of the busiest node.
func (g *Graph) Bottleneck() (busiest int) {
	for i, n := range g.Nodes {
		if n.Busy > g.Nodes[busiest].Busy {
			busiest = i
		}
	}
	return busiest
}

func (g *Graph) whole() bool {
	for _, e := range g.Edges {
		if e.From < 0 || e.From >= e.To || e.To >= len(g.Nodes) {
			return false
		}
	}
	return len(g.Nodes) > 0
}
