package topology

// Operator is one task of a bolt, as an engine drives it. It calls the
// handlers and keeps their state and timers. The engine decides the order of
// its input, when time passes and where its output goes.
type Operator struct {
	Context
	inputs  []func(Batch) int
	foresee func(records Batch)
	timer   Stamp
}

// NewOperator returns a task of the bolt n with empty state. It passes its
// output to emit, in batches of up to env.BatchSize that are good until emit returns.
func (n *Node) NewOperator(env Env, emit func(*Port, Batch)) *Operator {
	op := &Operator{Context: Context{node: n, env: env, emit: emit, due: Never, sharedDue: Never, endTime: Never}}
	n.start(op)
	return op
}

// Process handles tuples of the given input, and returns how many. It stops
// before one whose stream time has reached Due. Inlining it would add a copy of b: see inHand.
//
//go:noinline
func (op *Operator) Process(input int, b Batch) int { return op.inputs[input](b) }

// Due returns the time of the first timer, or Never.
func (op *Operator) Due() int64 { return op.due }

// Fire runs the timers for the time Due. What they emit has the given origin.
func (op *Operator) Fire(origin int64) {
	op.timer = Stamp{Place: Place{Time: op.due}, Origin: origin}
	op.cause = &op.timer
	if op.timers.due() == op.timer.Time {
		op.timers.fire(op.onTimer)
	}
	if op.sharedDue == op.timer.Time {
		op.sharedDue, op.key = Never, noKey
		op.onShared()
	}
	op.due = min(op.timers.due(), op.sharedDue)
}

// EndAt says that the input has ended, at the given stream time.
func (op *Operator) EndAt(last int64) { op.endTime = last }

// Flush passes on the output, the tallies and the metrics gathered so far.
func (op *Operator) Flush() {
	op.flushTold()
	for _, out := range op.outs {
		out.flush()
	}
	for i, count := range op.tallies {
		if count.n > 0 {
			op.env.Count(count.tally, count.n, "")
			op.tallies[i].n = 0
		}
	}
	op.flushObserved()
}
