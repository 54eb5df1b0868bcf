package topology

// Out is where a handler emits the tuples of its bolt's main stream. Through
// its Context it also reaches time, timers and the bolt's other state.
type Out[T any] struct {
	*Context
	tuples []T
	stamps []Stamp
	n      int
	limit  int    // from this n on, Emit calls tend
	tend   func() // the rare part of Emit
	port   *Port
}

func newOut[T any](c *Context, port *Port) *Out[T] {
	size := c.env.BatchSize
	o := &Out[T]{Context: c, tuples: make([]T, size), stamps: make([]Stamp, size), limit: size, port: port}
	if o.tend = o.flush; len(c.node.Outputs) > 1 {
		o.limit, o.tend = 0, o.number
	}
	return o
}

// Emit sends a tuple, with the place of the tuple or timer in hand.
func (o *Out[T]) Emit(tuple T) {
	n := o.n
	o.tuples[n], o.stamps[n], o.n = tuple, *o.cause, n+1
	if n+1 >= o.limit {
		call(o.tend)
	}
}

// Draft returns the room for the next tuple, which holds an old one, and Send
// emits that. A literal with many small fields is built aside and then copied,
// which stalls the processor; for those, this is twice as fast as Emit.
func (o *Out[T]) Draft() *T { return &o.tuples[o.n] }

// Send emits the Draft, of which every field must have been set.
func (o *Out[T]) Send() {
	n := o.n
	o.stamps[n], o.n = *o.cause, n+1
	if n+1 >= o.limit {
		call(o.tend)
	}
}

// call hides a call from the compiler's reckoning of size, so that Emit is
// inlined. That is a tenth of spike-detection's time.
func call(f func()) { f() }

// number gives the last tuple its Serial, in a bolt with several streams.
func (o *Out[T]) number() {
	o.stamps[o.n-1].Serial = o.serial
	if o.serial++; o.n == len(o.tuples) {
		o.flush()
	}
}

func (o *Out[T]) flush() {
	if n := o.n; n > 0 {
		o.n = 0
		o.emit(o.port, BatchOf(o.port.Layout, o.tuples[:n], o.stamps))
	}
}
