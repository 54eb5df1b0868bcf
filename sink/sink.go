// Package sink takes results out of a topology.
//
// An application calls [To] or [ByKey], and settings choose the rest: a class
// of sink, and its formatter. A class opens one [topology.Writer] for each
// task. The engine counts, times and digests results before any class sees
// them, and flushes a writer when its task is idle, every 100 ms, and at the end.
//
// A class that sends to a server only says how to encode a result, dial, and
// send one batch: [Setup.Batched] adds batching, retry and flushing to that [Destination].
package sink

import (
	"cmp"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

var (
	className     = config.Text("sink.class", "", "the class; `FileSink` if a path is set, and otherwise `NullSink`")
	threads       = config.Int("sink.threads", 1, config.Between(1, topology.MaxThreads), "the sink's tasks")
	formatterName = config.Text("sink.formatter", Basic, "how a result becomes text")

	// Settings are those of every sink.
	Settings = []config.Declared{className, threads, formatterName}
)

// Spec says how a sink is named.
type Spec struct {
	Name string // the component's; "sink" if empty
	Key  string // its name in settings and results: <prefix>.<Key>.sink.path
	// OtherKey is the name that some older settings files have for Key.
	OtherKey string
	// Deadline, if set, is the longest that a result may take from when its record was due.
	Deadline time.Duration
	// View, if set, is what the class is shown in place of the tuples.
	View *topology.View
}

// To adds a sink that takes the streams, shuffled.
func To[T any](spec Spec, first *topology.Stream[T], more ...*topology.Stream[T]) {
	add(spec, topology.Shuffled[T], first, more)
}

// ByKey adds a sink that takes the streams, grouped by a key.
func ByKey[T any, K comparable](spec Spec, key topology.Key[T, K], first *topology.Stream[T], more ...*topology.Stream[T]) {
	add(spec, func(s *topology.Stream[T]) topology.Link { return topology.Keyed(s, key) }, first, more)
}

func add[T any](spec Spec, link func(*topology.Stream[T]) topology.Link, first *topology.Stream[T], more []*topology.Stream[T]) {
	t, links := first.Topology(), []topology.Link{link(first)}
	for _, stream := range more {
		links = append(links, link(stream))
	}
	cfg := t.Config.Named(spec.Key, spec.OtherKey)
	cfg.Accept(Settings...)
	cfg.AcceptParts(append(Classes.Parts(), formatter.Formatters.Parts()...))
	n := &topology.Node{Name: cmp.Or(spec.Name, "sink"), Key: spec.Key, Tasks: t.Parallelism(cfg, threads), Deadline: spec.Deadline}
	topology.AddSink(t, n, links...)

	usual := nullClass
	if Path.Get(cfg) != "" {
		usual = fileClass
	}
	part, build, ok := config.Choose[New](&Classes, cfg, className, usual)
	if t.Options.Generate { // the settings are those of the sink that Feed adds
		part, build, ok = config.Find[New](&Classes, nullClass)
	}
	if tuples, err := schema.OfTuple[T](); ok && err == nil {
		n.Plugins = part.Name
		if n.View = spec.View; n.View != nil {
			tuples, n.View.Unread = n.View.Schema, part.Name == nullClass
		}
		n.Sink = build(&Setup{Topology: t, Config: cfg, Node: n, Schema: tuples})
	}
}

// Setup is what a class is told about the sink that it is to be.
type Setup struct {
	Topology *topology.Topology
	Config   config.Scope
	Node     *topology.Node
	Schema   *schema.Type // of its results
	feeds    bool         // it takes generated input, as a Line
}

// Formatter returns the formatter that the settings name, or else the usual one.
func (s *Setup) Formatter(usual string) formatter.Formatter {
	if s.feeds {
		return verbatim
	}
	part, build, ok := config.Choose[formatter.New](&formatter.Formatters, s.Config, formatterName, usual)
	if !ok {
		return nil
	}
	s.Node.Plugins += ", " + part.Name
	format, err := build(s.Config, s.Schema)
	if err != nil {
		formatterName.Fail(s.Config, "%w", err)
	}
	return format
}

// Basic is the usual formatter of most classes.
const Basic = "BasicFormatter"

// New reads a sink's settings, and returns how to open its tasks. It starts nothing.
type New func(*Setup) topology.OpenSink

// Classes holds the classes of sink, each as a [New].
var Classes config.Registry

// Register adds a class. Call it from an init function.
func Register(part config.Part, build New) { Classes.Add(part, build) }
