package sink

import (
	"fmt"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// Line is a line of generated input, as the one field of a result.
type Line struct {
	Text string `json:"line"`
}

func verbatim(text []byte, line schema.Value, _ topology.Sender) []byte {
	return append(text, schema.As[Line](line).Text...)
}

// Feed adds a sink of one task that sends lines as they are, with no formatter,
// and reports whether it is the console. With no class given, only --set can
// choose another: the class and path in a file are those of the application's results.
func Feed(lines *topology.Stream[Line], class string) (console bool) {
	t := lines.Topology()
	switch {
	case class != "":
	case className.OnCommandLine(t.Config):
		class = className.Get(t.Config)
	case Path.OnCommandLine(t.Config):
		class = fileClass
	default:
		class = consoleClass
	}
	n := &topology.Node{Name: "sink", Tasks: 1}
	topology.AddSink(t, n, topology.Shuffled(lines))
	part, build, ok := config.Find[New](&Classes, class)
	if !ok {
		t.Config.Fail(fmt.Errorf("the sink is %q, want one of %q", class, config.Names(Classes.Parts())))
		return false
	}
	tuples, _ := schema.OfTuple[Line]()
	n.Plugins = className.Settle(t.Config, part.Name)
	n.Sink = build(&Setup{Topology: t, Config: t.Config, Node: n, Schema: tuples, feeds: true})
	return part.Name == consoleClass
}
