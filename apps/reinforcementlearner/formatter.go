package reinforcementlearner

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/sink"
)

const actionFormatter = "ActionFormatter"

func init() {
	formatter.RegisterFor(config.Part{Name: actionFormatter, Summary: "reinforcement-learner's picks, as `event_id,action`"}, appendChoice)
	sink.Register(config.Part{Name: "ActionSink", Summary: "DSPBench's name for `ConsoleSink` with `ActionFormatter`"}, sink.Console(actionFormatter))
}

func appendChoice(text []byte, c *Choice) []byte {
	return formatter.AppendText(append(formatter.AppendText(text, c.EventID), ','), c.Action)
}
