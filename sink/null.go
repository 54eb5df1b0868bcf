package sink

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

const nullClass = "NullSink"

func init() {
	Register(config.Part{Name: nullClass, Aliases: []string{"DroppedSink"}, Summary: "counts results and drops them"},
		func(setup *Setup) topology.OpenSink {
			setup.Node.Rewinds = true
			return func(topology.Env) (topology.Writer, error) { return null{}, nil }
		})
}

type null struct{}

func (null) Write(topology.Batch, topology.Sender) error { return nil }
func (null) Flush() error                                { return nil }
func (null) Close() error                                { return nil }
