package spout

import (
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

var idleTimeout = config.Float("spout.idle_timeout", 1, config.Between(0, 1e6), "seconds of silence after which a live source stops holding the others back")

// Live is input that arrives from outside, at its own pace.
type Live struct {
	// Open makes the first contact, and returns the sources of one task: none, one or several.
	Open    func(env topology.Env) ([]Subscription, error)
	Tasks   int             // 1 if 0
	Queue   int             // deliveries that may wait in each Inbox; 1000 if 0
	Endless bool            // it does not end by itself
	OneOff  string          // names it, if it cannot be read twice
	Recall  topology.Recall // exactly, if its subscriptions have Seek
	Stamped bool            // its messages carry the time at which they were sent
	Watched string          // the folder that it watches, if any
}

// RegisterLive adds a class whose input arrives from outside. Call it from an init function.
func RegisterLive(part config.Part, build func(*Setup) Live) {
	part.Settings = append([]config.Declared{Charset}, part.Settings...)
	Classes.Add(part, class{live: build})
}

// Subscription is one source of a live spout. Only Receive must be set.
type Subscription struct {
	Index int // within its spout, below topology.MaxSources
	// Receive runs on a goroutine of its own. It fills the inbox until the input
	// ends, when it returns nil, or until the inbox's context does.
	Receive func(in *Inbox) error
	// Acknowledge says that the sinks have flushed the results of all messages
	// numbered below the given one. It runs on a second goroutine, and may wait.
	// Without it, what has arrived but is never emitted counts as lost.
	Acknowledge      func(below int64) error
	AcknowledgeEvery time.Duration // the least pause between two calls, but for the last
	// Close follows the end of Receive, and the last Acknowledge.
	Close func() error
	// Lag follows Close, and returns how many messages the server holds that were not acknowledged.
	Lag func() int64
	// First is the number of its first message. Seek, if set, is called before Receive, to start from another.
	First int64
	Seek  func(number int64)
	// Behind is the first value of Inbox.Behind.
	Behind bool
}

// Message is one line of input that came by itself. It may hold line ends.
type Message struct {
	Text   string // its memory is never reused
	Number int64  // rises within its source
	Sent   int64  // in ms since 1970; 0 if not known
}

// Delivery is input that arrived together: either messages, or the lines of
// its Chunk. The chunk's Name serves for both.
type Delivery struct {
	Chunk
	Messages []Message
	// Below, unless 0, is acknowledged after all of this delivery.
	Below int64
	// Parsed, if set, is told what the chunk's lines gave, before they can be acknowledged.
	Parsed func(records, unreadable int)

	arrived int64
	weight  int64
}

// lineOf returns a message's text without the byte-order mark and line end that its sender may have left on it.
func lineOf(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(text, "\ufeff"), "\n"), "\r")
}
