package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// Description renders a plan: the graph, its stages and the settings in force.
func Description(p *engine.Plan) string {
	t := p.Topology
	var stages [][]string
	for _, stage := range p.Stages {
		stages = append(stages, []string{counted(int64(stage.Tasks), "task"), stage.Name()})
	}
	return fmt.Sprintf("%s (%s) %s\n\ngraph\n%s\nplan (%s)\n%s\nsettings\n%s",
		t.App.Name, t.App.Prefix, t.App.Summary, table(GraphRows(t)), p.Fusion, table(stages), table(settingRows(t)))
}

// GraphRows returns a heading, and a row for each input of each component.
func GraphRows(t *topology.Topology) [][]string {
	rows := [][]string{{"component", "takes", "grouping", "emits"}}
	for _, n := range t.Nodes {
		name, emits := n.Name, n.Plugins
		if n.Ordered {
			name += " (ordered)"
		}
		if n.Role != topology.SinkRole {
			emits = outputs(n)
		}
		if n.Role == topology.SpoutRole {
			rows = append(rows, []string{name, n.Plugins, "", emits})
		}
		for _, e := range n.Inputs {
			rows, name, emits = append(rows, []string{name, e.From.String(), grouping(e), emits}), "", ""
		}
	}
	return rows
}

func outputs(n *topology.Node) string {
	var streams []string
	for _, port := range n.Outputs {
		fields := strings.Join(port.Layout.Schema.Names(), ", ")
		if port.Fields != nil {
			fields = strings.Join(port.Fields, ", ")
		}
		if len(n.Outputs) > 1 {
			fields = port.Name + ": " + fields
		}
		streams = append(streams, fields)
	}
	return strings.Join(streams, "; ")
}

func grouping(e *topology.Edge) string {
	if e.Grouping == topology.FieldsGrouping {
		return "fields: " + e.Key
	}
	return string(e.Grouping)
}

// settingRows has the application's own settings with their meaning, and then any other in force.
func settingRows(t *topology.Topology) (rows [][]string) {
	used := t.Config.Config().Used()
	for key, value := range used {
		used[key] = strings.NewReplacer("\n\t", " ", "\n", "; ").Replace(value)
	}
	for _, d := range t.Declared {
		key := d.Keys[0].Name
		rows = append(rows, []string{key, cmp.Or(used[key], d.Default, "-"), PlainText(d.Summary)})
		delete(used, key)
	}
	for _, key := range slices.Sorted(maps.Keys(used)) {
		rows = append(rows, []string{key, used[key], ""})
	}
	return rows
}

// PlainText takes the code marks out of a summary.
func PlainText(summary string) string { return strings.ReplaceAll(summary, "`", "") }

// Dot renders a plan for Graphviz, with a box around each stage.
func Dot(p *engine.Plan) string {
	var text strings.Builder
	fmt.Fprintf(&text, "digraph %q {\n  rankdir=LR;\n", p.Topology.App.Name)
	shapes := map[topology.Role]string{topology.SpoutRole: "cds", topology.BoltRole: "box", topology.SinkRole: "cylinder"}
	for _, stage := range p.Stages {
		fmt.Fprintf(&text, "  subgraph cluster_%d {\n    label=%q; style=dashed;\n", stage.ID, counted(int64(stage.Tasks), "task"))
		for _, n := range stage.Nodes {
			fmt.Fprintf(&text, "    %q [shape=%s];\n", n.Name, shapes[n.Role])
		}
		text.WriteString("  }\n")
	}
	for _, e := range p.Topology.Edges {
		fmt.Fprintf(&text, "  %q -> %q [label=%q];\n", e.From.From.Name, e.To.Name, grouping(e))
	}
	return text.String() + "}\n"
}
