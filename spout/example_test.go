package spout_test

import (
	"io"
	"os"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// A live class only receives. Parsing, time and backpressure come with the inbox.
func ExampleRegisterLive() {
	spout.RegisterLive(config.Part{Name: "GreetingSpout", Summary: "says hello"}, func(*spout.Setup) spout.Live {
		greet := func(in *spout.Inbox) error { return in.PutMessage("the greeting", 1, "hello hello") }
		return spout.Live{Open: func(topology.Env) ([]spout.Subscription, error) {
			return []spout.Subscription{{Receive: greet}}, nil
		}}
	})
	// Under --json, the console is standard error.
	cli.Main([]string{"wc", "local", "--json", "--set", "wc.spout.class=GreetingSpout", "--set", "wc.sink.class=ConsoleSink"}, nil, io.Discard, os.Stdout)
	// Output:
	// word=hello, count=1
	// word=hello, count=2
}
