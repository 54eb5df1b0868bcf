package topology

import (
	"errors"
	"reflect"
	"slices"

	"github.com/millrace-bench/millrace/config"
)

// Component says how a bolt is named and run.
type Component struct {
	Name string
	// Threads is the <name> of its <prefix>.<name>.threads setting. Without it
	// the bolt is always one task.
	Threads string
	// OldThreads is a whole key that stands for that setting in older files.
	OldThreads string
	// Ordered makes it see its input in source order. Timers need that.
	Ordered bool
	// Attached runs it inside the tasks of its one shuffled input under every
	// plan, as a part of that component.
	Attached bool
}

// Tasks returns the number of tasks that the component has in t.
func (c Component) Tasks(t *Topology) int {
	if c.Threads == "" {
		return 1
	}
	threads := config.Int(c.Threads+".threads", 1, config.Between(1, MaxThreads), "tasks of `"+c.Name+"`")
	if c.OldThreads != "" {
		threads = threads.Or(c.OldThreads).Unprefixed()
	}
	t.Declare(t.Config, threads)
	return t.Parallelism(t.Config, threads)
}

// Part is one input or timer of a bolt whose main stream is of type O.
type Part[O any] struct {
	link    Link         // of an input
	keyed   reflect.Type // its table of keys, if it uses one
	isTimer bool
	emits   []AnyStream
	err     error
	start   func(op *Operator, out *Out[O])
}

// Emits lists further streams of the bolt, made by [Named].
func (p Part[O]) Emits(streams ...AnyStream) Part[O] {
	p.emits = append(slices.Clone(p.emits), streams...)
	return p
}

// Bolt adds a bolt and returns its main stream. The first part is an input.
// All parts that have a key share one state for it, so their types must agree.
func Bolt[O any](c Component, input Part[O], more ...Part[O]) *Stream[O] {
	t := input.link.topology
	if t == nil {
		panic("the first part of " + c.Name + " is no input")
	}
	parts := append([]Part[O]{input}, more...)
	n := t.add(&Node{Name: c.Name, Role: BoltRole, Tasks: c.Tasks(t), Ordered: c.Ordered, Attached: c.Attached})
	if c.Attached {
		n.Tasks = input.link.edge.From.From.Tasks
	}
	main := Named[O](defaultStream)
	streams := []AnyStream{main}
	for _, part := range parts {
		if !part.isTimer {
			t.connect(part.link.edge, n)
		}
		streams = append(streams, part.emits...)
	}
	for _, stream := range streams {
		stream.attach(t, n)
	}
	if err := checkParts(n, parts); err != nil {
		t.fail(c.Name, "%w", err)
	}
	n.start = func(op *Operator) {
		for _, stream := range streams {
			stream.open(op)
		}
		for _, part := range parts {
			part.start(op, op.outs[0].(*Out[O]))
		}
	}
	return main
}

func checkParts[O any](n *Node, parts []Part[O]) error {
	if n.Attached && (len(n.Inputs) > 1 || n.Inputs[0].Grouping != ShuffleGrouping) {
		return errors.New("it is attached, want one shuffled input")
	}
	var keyed reflect.Type
	for _, part := range parts {
		switch {
		case part.err != nil:
			return part.err
		case part.isTimer && !n.Ordered:
			return errors.New("it has a timer, want it to be Ordered")
		case keyed == nil:
			keyed = part.keyed
		case part.keyed != nil && part.keyed != keyed:
			return errors.New("its parts differ in the type of their key or state, want the same in all")
		}
	}
	return nil
}
