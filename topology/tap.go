package topology

// Tap has each task of a bolt show seen the tuples that it has just handled.
// Tasks call it side by side. It is for profiling, and slows a run.
func (n *Node) Tap(seen func(op *Operator, input int, handled Batch)) {
	start := n.start
	n.start = func(op *Operator) {
		start(op)
		for input, process := range op.inputs {
			op.inputs[input] = func(b Batch) int {
				handled := process(b)
				seen(op, input, b.Slice(0, handled))
				return handled
			}
		}
	}
}

// StateSize returns the task's keys, and the bytes of its snapshot. Both are 0 for a bolt with no state.
func (op *Operator) StateSize() (keys, bytes int) {
	if op.keys != nil {
		keys = op.keys.len()
	} else if len(op.shared) == 0 {
		return 0, 0
	}
	return keys, len(op.Snapshot(nil))
}
