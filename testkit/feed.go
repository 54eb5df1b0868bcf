package testkit

import (
	"io"
	"math"
	"reflect"
	"testing"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// Feed runs the bolts that wire adds over one or more tuples, and returns the
// tuples of the stream that it returns. A tuple's event time is its field of
// type [record.Time], or else its index, in ms. At the end all timers fire.
func Feed[I, O any](t testing.TB, wire func(*topology.Stream[I]) *topology.Stream[O], input []I, settings ...string) ([]O, *Outcome) {
	t.Helper()
	open := func(env topology.Env) ([]topology.Source, error) {
		tuples, err := stamped(input, env.Now())
		return []topology.Source{&source{left: tuples}}, err
	}
	app := topology.App{Name: "test", Prefix: anyPrefix, Wire: func(graph *topology.Topology) {
		in := topology.AddSpout[I](graph, &topology.Node{Name: "input", Tasks: 1, Spout: topology.SpoutPlugin{Open: open}})
		end := &topology.Node{Name: "output", Tasks: 1, Sink: func(topology.Env) (topology.Writer, error) { return nowhere{}, nil }}
		topology.AddSink(graph, end, topology.Shuffled(wire(in)))
	}}
	o, err := run(t, app, Job{Set: settings})
	if err != nil {
		t.Fatal(err)
	}
	return Results[O](o, "output"), o
}

func stamped[I any](input []I, origin int64) (topology.Batch, error) {
	layout, err := topology.LayoutOf[I]()
	tuples := topology.BatchOf(layout, input, make([]topology.Stamp, len(input)))
	now := int64(math.MinInt64)
	for i := range input {
		now = max(now, eventTime(tuples.Tuple(i), i))
		tuples.Stamps[i] = topology.Stamp{Place: topology.Place{Time: now, Order: topology.FirstOrder(0, 0) + uint64(i)}, Origin: origin}
	}
	return tuples, err
}

func eventTime(tuple schema.Value, index int) int64 {
	for i, field := range tuple.Type.Fields {
		if field.Type.Go == reflect.TypeFor[record.Time]() && tuple.Field(i).Int() != int64(record.NoTime) {
			return tuple.Field(i).Int()
		}
	}
	return int64(index)
}

type source struct{ left topology.Batch }

func (*source) Index() int   { return 0 }
func (*source) Close() error { return nil }

func (s *source) Read(limit int) (topology.Batch, error) {
	n := min(limit, s.left.Len())
	if n == 0 {
		return topology.Batch{}, io.EOF
	}
	next := s.left.Slice(0, n)
	s.left = s.left.Slice(n, s.left.Len())
	return next, nil
}

type nowhere struct{}

func (nowhere) Write(topology.Batch, topology.Sender) error { return nil }
func (nowhere) Flush() error                                { return nil }
func (nowhere) Close() error                                { return nil }
