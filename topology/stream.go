package topology

import "fmt"

const defaultStream = "default"

// Stream is the tuples of type T that one component emits.
type Stream[T any] struct {
	topology *Topology
	port     Port
}

// AnyStream is a Stream of any type.
type AnyStream interface {
	attach(t *Topology, from *Node)
	open(op *Operator)
}

// Named returns a further output stream for a bolt. One of the bolt's parts
// lists it with [Part.Emits], and handlers write to it with [Stream.Emit].
func Named[T any](name string) *Stream[T] { return &Stream[T]{port: Port{Name: name}} }

// As names a component's main stream, and returns it.
func (s *Stream[T]) As(name string) *Stream[T] {
	s.port.Name = name
	return s
}

// Topology returns the topology that the stream is part of.
func (s *Stream[T]) Topology() *Topology {
	if s.topology == nil {
		panic(fmt.Sprintf("the stream %q is used before any bolt emits it", s.port.Name))
	}
	return s.topology
}

// Emit sends a tuple on the stream, from a handler of the bolt that emits it.
func (s *Stream[T]) Emit(c *Context, tuple T) {
	if s.port.From != c.node {
		panic(fmt.Sprintf("the stream %q is not this bolt's: list it with Emits", s.port.Name))
	}
	c.outs[s.port.Index].(*Out[T]).Emit(tuple)
}

func (s *Stream[T]) attach(t *Topology, from *Node) {
	if s.port.From == from {
		return
	}
	if s.port.From != nil {
		t.fail(from.Name, "%s already emits the stream %q", s.port.From.Name, s.port.Name)
	}
	layout, err := LayoutOf[T]()
	if err != nil {
		t.fail(from.Name, "%w", err)
	}
	s.topology, s.port.From, s.port.Index, s.port.Layout = t, from, len(from.Outputs), layout
	from.Outputs = append(from.Outputs, &s.port)
}

func (s *Stream[T]) open(op *Operator) {
	if s.port.Index == len(op.outs) {
		op.outs = append(op.outs, newOut[T](&op.Context, &s.port))
	}
}
