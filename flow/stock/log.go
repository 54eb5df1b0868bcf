package stock

import (
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/topology"
)

var logEvery = config.Int("every", 1, config.From(1), "print only the events of one record in so many, and those of timers")

func init() {
	flow.Register(config.Part{
		Name: "log", Summary: "prints events on the console after its own name, and passes them on",
		Settings: []config.Declared{logEvery},
	}, newLog)
}

func newLog(s *flow.Setup) flow.Bolt {
	every := uint64(logEvery.Get(s.Config))
	b := flow.Each(s.In, func(e *flow.Event, out *flow.Out) {
		if out.Place().Position()%every == 0 {
			space := topology.Scratch[[]byte](out.Context)
			*space = appendEvent(append(append((*space)[:0], s.Name...), ':'), s.In, e)
			out.Print(*space)
		}
		out.Emit(*e)
	})
	b.AtMostOne = true
	return b
}

func appendEvent(line []byte, shape flow.Shape, e *flow.Event) []byte {
	for i, f := range shape.Fields {
		if i > 0 {
			line = append(line, ',')
		}
		switch line = append(append(append(line, ' '), f.Name...), '='); f.Kind {
		case flow.Text:
			line = formatter.AppendText(line, f.Text(e))
		case flow.Float:
			line = formatter.AppendFloat(line, f.Float(e), 64)
		case flow.Bool:
			line = strconv.AppendBool(line, f.Bool(e))
		default:
			line = strconv.AppendInt(line, f.Int(e), 10)
		}
	}
	return append(line, '\n')
}
