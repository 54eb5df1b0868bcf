package sink

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	batchSize   = config.Int("sink.batch.size", 4096, config.Between(1, 50_000), "the most results in one batch for a server")
	batchBytes  = config.Int("sink.batch.bytes", 256<<10, config.Between(1, 64<<20), "the most bytes of results in one batch; a larger result goes alone")
	sendTimeout = config.Seconds("sink.timeout_sec", 90, config.Between(0.001, 1e6), "how long a server or client may stall before its connection counts as broken")

	// BatchSettings are those that [Setup.Batched] reads.
	BatchSettings = []config.Declared{batchSize, batchBytes, sendTimeout}
)

// What sinks count.
var (
	Repeats = &topology.Tally{Name: "results that may have been delivered twice", Advice: "they were sent again because no answer came", Events: true}
	Unheard = &topology.Tally{Name: "results that nobody was listening for", Advice: "start the reader first", Events: true}
	Altered = &topology.Tally{Name: "results with characters replaced", Advice: "the destination's character set lacks them", Events: true}
)

// Message is a result on its way to a server.
type Message struct {
	Text []byte
	Key  []byte // nil unless the Destination has a Key
	Time int64  // when it was written, or when generated input was due, in ns since 1970
}

// Destination is what is particular to one kind of server.
type Destination struct {
	connect.Retry
	Text, Key Encoder // Key may be nil
	// Dial connects one task. Its context ends when it returns.
	Dial func(context.Context, topology.Env) (Connection, error)
	// Idempotent says that a message sent twice has the effect of one.
	Idempotent bool
}

// Connection is one task's link to a server. After any error it is closed, and another is dialled.
type Connection interface {
	// Send makes one attempt at a batch, which it may overwrite. With an error it
	// returns the messages that are not known to have arrived, in order. Unless the
	// error is [connect.Permanent] they are sent again, and unless it is [Refused]
	// they count as possible repeats.
	Send(ctx context.Context, batch []Message) (left []Message, err error)
	// Close may be called during a Send, and must then end it.
	Close() error
}

// Refused marks the error of a server that certainly took none of what is left, but may later.
func Refused(err error) error { return refusal{err} }

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (s *Setup) timeout() time.Duration { return sendTimeout.Get(s.Config) }

// Batched makes a sink of a destination, with batching, retry and flushing.
func (s *Setup) Batched(to Destination) topology.OpenSink {
	size, bytes, timeout := batchSize.Get(s.Config), batchBytes.Get(s.Config), s.timeout()
	return func(env topology.Env) (topology.Writer, error) {
		c := &courier{Destination: to, env: env, timeout: timeout}
		c.env.Context, c.cancel = context.WithCancel(env.Context)
		if err := to.First(c.env.Context, c.dial); err != nil {
			c.cancel()
			return nil, err
		}
		return &batcher{courier: c, size: size, bytes: bytes, timeIsDue: s.feeds, done: make(chan error, 1)}, nil
	}
}

// batcher fills one batch while a goroutine delivers the one before. With only
// one in flight, results arrive in order, and a stalled server holds the task
// back with two batches in memory.
type batcher struct {
	courier          *courier
	size, bytes      int
	timeIsDue        bool
	filling, sending batch
	inFlight         bool
	done             chan error
}

type batch struct {
	messages []Message
	arena    []byte // what they point into, or the successor of that once it has grown
}

func (b *batcher) Write(results topology.Batch, from topology.Sender) error {
	now := b.courier.env.Now()
	for i := range results.Len() {
		if b.timeIsDue {
			now = results.Stamps[i].Origin
		}
		m := b.encode(results, i, from)
		if len(b.filling.messages) == b.size || len(b.filling.arena) > b.bytes && len(b.filling.messages) > 0 {
			if err := b.dispatch(); err != nil {
				return err
			}
			m = b.encode(results, i, from)
		}
		m.Time = now
		b.filling.messages = append(b.filling.messages, m)
	}
	return nil
}

func (b *batcher) encode(results topology.Batch, i int, from topology.Sender) (m Message) {
	arena := b.filling.arena
	start := len(arena)
	arena = b.courier.Text(arena, results, i, from)
	m.Text = slices.Clip(arena[start:])
	if start = len(arena); b.courier.Key != nil {
		arena = b.courier.Key(arena, results, i, from)
		m.Key = slices.Clip(arena[start:])
	}
	b.filling.arena = arena
	return m
}

// dispatch waits for the batch in flight, and then sends off the one that was filling.
func (b *batcher) dispatch() error {
	if err := b.wait(); err != nil || len(b.filling.messages) == 0 {
		return err
	}
	b.sending, b.filling = b.filling, batch{messages: b.sending.messages[:0], arena: b.sending.arena[:0]}
	b.inFlight = true
	go func(messages []Message) { b.done <- b.courier.deliver(messages) }(b.sending.messages)
	return nil
}

func (b *batcher) wait() error {
	if !b.inFlight {
		return nil
	}
	b.inFlight = false
	return <-b.done
}

func (b *batcher) Flush() error {
	if err := b.dispatch(); err != nil {
		return err
	}
	return b.wait()
}

func (b *batcher) Close() error {
	b.courier.cancel()
	_ = b.wait() // a batch is in flight only if the run has failed
	b.courier.disconnect()
	return nil
}

// lastOfEachKey drops, in place, the messages that a later one with the same key replaces.
func lastOfEachKey(batch []Message) []Message {
	seen, first := make(map[string]bool, len(batch)), len(batch)
	for _, m := range slices.Backward(batch) {
		if !seen[string(m.Key)] {
			seen[string(m.Key)] = true
			first--
			batch[first] = m
		}
	}
	return batch[first:]
}

// gravest returns, of the errors of two parts of a batch, the one that decides
// for both: a permanent one, then one that leaves doubt, then a refusal.
func gravest(a, b error) error {
	_, refused := errors.AsType[refusal](a)
	if a == nil || refused && b != nil || connect.IsPermanent(b) {
		return b
	}
	return a
}
