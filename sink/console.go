package sink

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	Register(config.Part{Name: "ConsoleSink", Summary: "a line a result on standard output, or on standard error under `--json`"}, Console(Basic))
}

// Console returns the console class with the given usual formatter.
func Console(usualFormatter string) New {
	return func(setup *Setup) topology.OpenSink {
		format := setup.Formatter(usualFormatter)
		return func(env topology.Env) (topology.Writer, error) {
			return &lineWriter{format: format, to: env.Stdout}, nil
		}
	}
}
