// Package tracking asks: does every message come back, once and in order?
//
// It numbers the lines of its input, sends them out through any sink, and reads
// them back through any spout. So it tests a server and two connectors. With no
// such pair they go straight across one keyed edge, and it tests the engine.
//
//	spout -> numberBolt -> out ... back -> trackBolt -> sink
//	spout -> numberBolt -----------------> trackBolt -> sink
//
// The bolts keep nothing. A message's number is its record's place, and the
// books are kept by an auditor outside the workers, so the counts stay true when
// one dies. A result depends on its own message alone, for the same reason.
package tracking

import (
	"errors"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	outClass  = config.Text("out.sink.class", "", "the sink through which messages go out; with none they go straight through")
	backClass = config.Text("back.spout.class", "", "the spout through which they come back")
	wait      = config.Seconds("wait_sec", 30, config.Between(0, 1e6), "once all are sent, a silence of so many seconds ends the run, and those that are not back count as lost")
)

func init() {
	topology.Register(topology.App{
		Name:     "tracking",
		Prefix:   "tr",
		Summary:  "counts the numbered messages that an engine or a server loses, repeats or reorders",
		Settings: []config.Declared{outClass, backClass, wait},
		Aside:    true,
		Wire:     wire,
	})
}

// Receipt names a message: its source within the spout, and its position there.
type Receipt struct {
	Sender int   `json:"sender"`
	Number int64 `json:"number"`
}

// Message is a numbered line.
type Message struct {
	Receipt
	Run uint64 `json:"run"` // the one that sent it out; 0 if it goes straight through
	// Time is always 0, which puts what comes back ahead of what is still to
	// be sent. Otherwise a server that pushes back would stop both.
	Time record.Time `json:"time"`
	Text string      `json:"text"`
}

// Outgoing is a Message as one text, which any formatter leaves readable.
type Outgoing struct {
	Message string `json:"message"`
}

var (
	input      = spout.Spec{Parser: "StringParser", Generator: "TrackingGenerator"}
	back       = spout.Spec{Name: "back", Key: "back", Parser: "TrackingParser", Yields: true}
	numberBolt = topology.Component{Name: "numberBolt", Attached: true}
	trackBolt  = topology.Component{Name: "trackBolt", Threads: "track"}

	bySender = topology.By("sender", func(m *Message) topology.Group { return topology.Group(m.Sender) })
)

func wire(t *topology.Topology) {
	books := &auditor{wait: wait.Get(t.Config)}
	t.Auditor = books

	lines := spout.From[record.Text](t, input)
	var messages *topology.Stream[Message]
	var run uint64
	if books.loops = loops(t); books.loops {
		run, books.tasks = t.Options.RunID, tellEnds(t.Nodes[0])
		sink.To(sink.Spec{Name: "out", Key: "out"}, topology.Bolt(numberBolt, topology.Shuffle(lines, send(run))))
		messages = spout.From[Message](t, back)
		t.Nodes[len(t.Nodes)-1].Spout.Endless = false // the auditor ends it
	} else {
		messages = topology.Bolt(numberBolt, topology.Shuffle(lines, pass))
	}
	sink.To(sink.Spec{}, topology.Bolt(trackBolt, topology.Fields(messages, bySender, track(run))))
}

// loops reports whether messages leave the topology and come back.
func loops(t *topology.Topology) bool {
	goesOut, comesBack := outClass.Get(t.Config) != "", backClass.Get(t.Config) != ""
	switch {
	case goesOut && !comesBack:
		outClass.Fail(t.Config, "which needs %s too", backClass.Key(t.Config))
	case comesBack && !goesOut:
		backClass.Fail(t.Config, "which needs %s too", outClass.Key(t.Config))
	case goesOut && t.Options.Inputs[""] != "":
		t.Config.Fail(errors.New("--input would replace the way back too, want --input spout=PATH"))
	}
	return goesOut && comesBack && !t.Options.Generate
}

// receiptOf is the same whenever its record is read, so a replayed message keeps its number.
func receiptOf(place topology.Place) Receipt {
	first := topology.FirstOrder(0, 0)
	apart := topology.FirstOrder(0, 1) - first
	return Receipt{Sender: int((place.Order - first) / apart), Number: int64((place.Order - first) % apart)}
}

func number(c *topology.Context) Receipt {
	r := receiptOf(c.Place())
	c.Tell(sent, r.Sender, r.Number)
	return r
}

func pass(line *record.Text, out *topology.Out[Message]) {
	out.Emit(Message{Receipt: number(out.Context), Text: line.Text})
}

func send(run uint64) func(*record.Text, *topology.Out[Outgoing]) {
	head := mark + strconv.FormatUint(run, 10) + ":"
	return func(line *record.Text, out *topology.Out[Outgoing]) {
		r, text := number(out.Context), topology.Scratch[[]byte](out.Context)
		*text = append(strconv.AppendInt(append((*text)[:0], head...), int64(r.Sender), 10), ':')
		*text = append(append(strconv.AppendInt(*text, r.Number, 10), ':'), line.Text...)
		out.Emit(Outgoing{Message: out.Text(*text)})
	}
}

var strangers = &topology.Tally{Name: "messages of other runs, which are left out"}

// track leaves out what other runs left on a server, which could hide a loss.
func track(run uint64) func(*Message, *struct{}, *topology.Out[Receipt]) {
	return func(m *Message, _ *struct{}, out *topology.Out[Receipt]) {
		if m.Run != run {
			out.Count(strangers)
			return
		}
		out.Tell(received, m.Sender, m.Number)
		out.Emit(m.Receipt)
	}
}
