package sink_test

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

// printer stands where a real sink has its link to a server.
type printer struct{}

func (printer) Close() error { return nil }

func (printer) Send(_ context.Context, batch []sink.Message) ([]sink.Message, error) {
	for _, message := range batch {
		fmt.Println(string(message.Text))
	}
	return nil, nil
}

func ExampleSetup_Batched() {
	part := config.Part{Name: "PrinterSink", Settings: append([]config.Declared{connect.RetryTimeout}, sink.BatchSettings...)}
	sink.Register(part, func(setup *sink.Setup) topology.OpenSink {
		return setup.Batched(sink.Destination{
			Retry: connect.NewRetry(setup.Config, "the printer", "home"),
			Text:  setup.Text(sink.Basic),
			Dial:  func(context.Context, topology.Env) (sink.Connection, error) { return printer{}, nil },
		})
	})
	cli.Main([]string{"wc", "local", "--input", "-", "--set", "wc.sink.class=PrinterSink"}, strings.NewReader("row row\n"), io.Discard, io.Discard)
	// Output:
	// word=row, count=1
	// word=row, count=2
}
