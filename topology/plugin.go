package topology

import (
	"context"
	"io"
)

// Env is what an engine gives one task of a component.
type Env struct {
	Context   context.Context // ends when the run is given up; a drain does not end it
	Task      int             // from 0, within the component
	BatchSize int
	Stdin     io.Reader
	Stdout    io.Writer    // safe for several goroutines; each write stays whole
	Now       func() int64 // the run's clock, in ns since 1970
	// Wake tells the task that a source which had nothing now has. Any goroutine may call it.
	Wake func()
	// Count adds n to a tally, with an example unless that is empty. Any goroutine may call it.
	Count func(tally *Tally, n int64, example string)
	// Bookmarks are set if the task goes on from a checkpoint: those of a live
	// spout's sources by their Index, or that of a [Rewinder] under 0.
	Bookmarks map[int][]byte
	// Restarted says that the task takes the place of an earlier one, and has no
	// bookmark: what that one delivered stands, so a sink must not empty its destination.
	Restarted bool
	// Observed, if set, takes a run of a metric's values. Bolts call [Context.Observe].
	Observed func(Observed)
	// Tell, if set, hands spans to the run's [Auditor], and keeps no hold on them. Bolts call [Context.Tell].
	Tell func([]Span)
	// Ailing, if set, is told of a fault's start as 1, and its end as -1. Components call [Env.Unhealthy].
	Ailing func(fault string, change int)
}

// Waker returns an Env.Wake that signals on woken, a channel with room for one.
func Waker(woken chan<- struct{}) func() {
	return func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
}

// Tally is something that a run counts and reports, such as the records that
// it left out. Declare one as a package variable.
type Tally struct {
	Name   string // what is counted, in the plural
	Advice string // what a user might do about it
	Events bool   // it counts no lines or records, and so is no share of the input
}

// Unreadable counts lines of input that could not be read.
var Unreadable = &Tally{Name: "unreadable lines"}

// Source is one sequence of a spout's records, in the order of their places.
type Source interface {
	// Index is the source's number within its spout.
	Index() int
	// Read returns up to limit stamped records, which are good until the next
	// Read. It does not wait: an empty batch means nothing yet, and Env.Wake
	// follows. At the end it returns io.EOF.
	Read(limit int) (Batch, error)
	Close() error
}

// LiveSource is a Source whose records arrive from outside, and so may fall silent.
type LiveSource interface {
	Source
	// IdleTimeout is the silence, in ns, after which it stops holding the others
	// back. It is Never while the source knows that more is on its way.
	IdleTimeout() int64
	// Raise lifts its stream time as little as puts its next record at floor or later.
	Raise(floor Place)
	// Acknowledge says that the sinks have flushed the results of its first so
	// many records. It does not wait. The count may repeat, and never falls.
	Acknowledge(records int64)
	// Bookmark returns what it needs, in Env.Bookmarks, to go on after its first
	// so many records. That count is no lower than the last acknowledged.
	Bookmark(records int64) []byte
	// Lag returns how many messages its server holds that were not acknowledged,
	// if it knows. It is asked after Close.
	Lag() (messages int64, known bool)
}

// SpoutPlugin is a spout as an engine sees it.
type SpoutPlugin struct {
	// Open returns the sources of one task. Unless OneOff says otherwise,
	// another call gives the same records.
	Open    func(Env) ([]Source, error)
	Endless bool
	Made    bool   // its records are generated while the run is timed
	OneOff  string // names its input, if that cannot be read twice
	Live    bool   // its sources are LiveSources
	Recall  Recall // of a live spout
	Stamped bool   // its records' origin clocks were set by their sender
	Watched string // the folder that it watches, for which no copy can stand
	// Format appends a record as a line that the spout's parser reads back. It may be nil.
	Format func(line []byte, records Batch, i int) []byte
}

// Recall is what a spout can give again after a fault.
type Recall int

// The recalls, from least to most.
const (
	RecallsNothing        Recall = iota
	RecallsUnacknowledged        // whatever its server was not told is done, which may be more than was lost
	RecallsExactly               // all records from a given one on
)

// Recalls returns what the spout can give again after a fault.
func (s SpoutPlugin) Recalls() Recall {
	if !s.Live && s.OneOff == "" {
		return RecallsExactly
	}
	return s.Recall
}

// AddSpout adds a spout whose batches have the layout of R. The caller sets
// n's Name, Key, Tasks, Plugins and Spout. Applications call package spout, which calls this.
func AddSpout[R any](t *Topology, n *Node) *Stream[R] {
	n.Role = SpoutRole
	records := Named[R](defaultStream)
	records.attach(t, t.add(n))
	return records
}

// Writer is one task of a sink.
type Writer interface {
	// Write takes results, which are good until it returns. It may buffer them.
	Write(results Batch, from Sender) error
	// Flush returns once all that was written has been delivered.
	Flush() error
	// Close lets go of the destination. It follows a Flush, unless the run has failed.
	Close() error
}

// Rewinder is a Writer that can take back what it delivered after a checkpoint.
type Rewinder interface {
	Writer
	// Bookmark follows a Flush. It makes all so far durable, and returns what
	// the sink needs, in Env.Bookmarks, to open with just that in place.
	Bookmark() ([]byte, error)
}

// Sender is the task that emitted a batch.
type Sender struct {
	Stream *Port
	Task   int // from 0, within its component
}

// OpenSink opens one task of a sink.
type OpenSink func(Env) (Writer, error)

// Link is a stream with the grouping by which a sink takes it.
type Link struct {
	topology *Topology
	edge     Edge
}

// Shuffled links the stream to any of a sink's tasks.
func Shuffled[T any](s *Stream[T]) Link {
	return Link{topology: s.Topology(), edge: Edge{From: &s.port, Grouping: ShuffleGrouping}}
}

// Keyed links each tuple of the stream to the sink's task for its key.
func Keyed[T any, K comparable](s *Stream[T], key Key[T, K]) Link {
	if key.link != nil {
		link := key.link(s)
		link.edge.KeyKept = link.edge.KeyKept || key.kept
		return link
	}
	link := Shuffled(s)
	hash, err := hasherOf[K]()
	if err != nil {
		link.topology.fail(s.port.From.Name, "%w", err)
	}
	link.edge.Grouping, link.edge.Key, link.edge.KeyKept = FieldsGrouping, key.name, key.kept
	link.edge.Route = func(b Batch, tasks int, targets []int32) { key.route(hash, Tuples[T](b), tasks, targets) }
	return link
}

// AddSink adds a sink that takes links of one tuple type. The caller sets n's
// Name, Key, Tasks, Plugins and Sink. Applications call package sink, which calls this.
func AddSink(t *Topology, n *Node, links ...Link) {
	n.Role = SinkRole
	t.add(n)
	for _, link := range links {
		t.connect(link.edge, n)
	}
}
