package topology

import "github.com/millrace-bench/millrace/topology/schema"

// View is the form in which a sink's writer takes its results, where that is
// not the tuple type. Counts and digests are still those of the tuples.
type View struct {
	Schema *schema.Type
	// Start returns one task's way to turn a batch into that form, which is good until its next call.
	Start  func() func(Batch) Batch
	Unread bool // the writer looks at no result
}

// Presenter returns what one task of a sink passes each batch through, on its way to the writer.
func (n *Node) Presenter() func(Batch) Batch {
	if n.View == nil || n.View.Unread {
		return func(b Batch) Batch { return b }
	}
	return n.View.Start()
}
