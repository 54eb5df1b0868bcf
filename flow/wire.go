package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

// events is a stream with what is known of it.
type events struct {
	*stream
	shape Shape
	tied  bool // see Setup.Tied
}

// wiring adds a file's components to a topology.
type wiring struct {
	*file
	t     *topology.Topology
	added map[*component]*events // nil for a sink, or after a fault
}

func (f *file) wire(t *topology.Topology) {
	w := &wiring{file: f, t: t, added: map[*component]*events{}}
	for _, wrong := range slices.SortedStableFunc(slices.Values(f.faults), func(a, b fault) int { return cmp.Compare(a.line, b.line) }) {
		w.report(wrong)
	}
	for _, c := range f.components {
		w.add(c)
	}
}

func (w *wiring) report(wrong fault) {
	w.t.Config.Fail(fmt.Errorf("%s: %w", w.where(wrong.line), wrong))
}

// add adds a component once, after those that feed it.
func (w *wiring) add(c *component) *events {
	if out, done := w.added[c]; done {
		return out
	}
	w.added[c] = nil
	setup := &Setup{Name: c.name, Config: w.t.Config.Config().Scope(c.prefix()), items: c.items}
	var inputs []*stream
	if !c.broken && c.role != topology.SpoutRole {
		inputs = w.inputs(c, setup)
	}
	switch {
	case c.role == topology.SpoutRole && !c.broken:
		w.added[c] = w.addSpout(c)
	case inputs == nil: // what can be checked without its input still is
		setup.Config.Accept(c.part.Settings...)
		setup.Config.Ignore("*")
	case c.role == topology.BoltRole:
		w.added[c] = w.addBolt(c, setup, inputs)
	default:
		fields := setup.Fields(sinkFields, len(setup.In.Fields))
		if fields == nil {
			fields = setup.In.Fields
		}
		sink.To(sink.Spec{Name: c.name, Key: c.name, View: viewOf(fields)}, inputs[0], inputs[1:]...)
	}
	return w.added[c]
}

// inputs returns a component's streams, all of one shape and cut down by its
// condition, and tells setup about them. After a fault upstream it returns nil.
func (w *wiring) inputs(c *component, setup *Setup) (streams []*stream) {
	var inputs []*events
	for _, input := range c.inputs {
		inputs = append(inputs, w.add(input))
	}
	if slices.Contains(inputs, nil) {
		return nil
	}
	setup.In, setup.Tied = inputs[0].shape, len(inputs) > 1 || inputs[0].tied
	alike := func(in *events) bool {
		return slices.EqualFunc(in.shape.Fields, setup.In.Fields, func(a, b *Field) bool { return *a == *b })
	}
	if slices.ContainsFunc(inputs, func(in *events) bool { return !alike(in) }) {
		setup.In = ShapeOf(setup.In.Fields...)
	}
	var condition *Expression
	if when.IsSet(setup.Config) {
		condition = setup.Condition(when)
	}
	for i, in := range inputs {
		from, s := c.inputs[i].name, in.stream
		if !alike(in) {
			fields := in.shape.matching(setup.In)
			if fields == nil {
				w.report(faultAt(c.fromLine(), "%s emits %s, and %s emits %s; want the same fields in both, which a transform can make", c.inputs[0].name, setup.In, from, in.shape))
				return nil
			}
			s = attach(s, from+".as."+c.name, setup.In, func(e *Event, out *Out) { out.Emit(setup.In.From(fields, e, out)) })
		}
		if condition != nil {
			s = attach(s, from+".to."+c.name, setup.In, condition.Filter)
		}
		streams = append(streams, s)
	}
	return streams
}

// matching returns the fields of s in the order of other's, if both have the same names and kinds.
func (s Shape) matching(other Shape) (fields []*Field) {
	for _, want := range other.Fields {
		own := s.Find(want.Name)
		if own == nil || own.Kind != want.Kind || len(s.Fields) != len(other.Fields) {
			return nil
		}
		fields = append(fields, own)
	}
	return fields
}

// attach adds a step that runs as a part of the stream's producer.
func attach[T any](in *topology.Stream[T], name string, shape Shape, handle func(*T, *Out)) *stream {
	return described(topology.Bolt(topology.Component{Name: name, Attached: true}, topology.Shuffle(in, handle)), shape)
}

// described names the fields of the stream that was added last, for people.
func described(s *stream, shape Shape) *stream {
	nodes := s.Topology().Nodes
	nodes[len(nodes)-1].Outputs[0].Fields = shape.Names()
	return s
}

func (w *wiring) addBolt(c *component, setup *Setup, inputs []*stream) *events {
	w.t.Declare(setup.Config, c.part.Settings...)
	b := c.build(setup)
	if b.parts == nil || len(b.Shape.Fields) == 0 || setup.unsure {
		if setup.Config.Ignore("*"); !setup.unsure {
			w.report(faultAt(c.line, "%s made no bolt or no field, want the result of flow.Each or flow.Keyed", c.part.Name))
		}
		return nil
	}
	// Which event gets which place depends on the order, and only a sink that takes all cannot tell.
	onlySinksFollow := !slices.ContainsFunc(c.takers, func(taker *component) bool {
		return taker.role != topology.SinkRole || when.IsSet(w.t.Config.Config().Scope(taker.prefix()))
	})
	component := topology.Component{Name: c.name, Threads: c.name, Ordered: b.keyed && (!b.AnyOrder || !onlySinksFollow)}
	if b.global {
		component.Threads = ""
		if threads := config.Int("threads", 1, config.From(1), ""); threads.Get(setup.Config) > 1 {
			threads.Fail(setup.Config, "but with no key %s is one task, want 1", c.name)
		}
	}
	parts := b.parts(inputs)
	return &events{stream: described(topology.Bolt(component, parts[0], parts[1:]...), b.Shape), shape: b.Shape, tied: setup.Tied || !b.AtMostOne}
}
