package spout

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

// inboxBytes is about the most text that waits in an inbox.
const inboxBytes = 4 << 20

// Inbox is the bounded queue between a Subscription and its task. It is safe for several goroutines.
type Inbox struct {
	// Env is the task's, but its context also ends when the source is closed.
	topology.Env
	// Behind says that more input is known to be on its way, so that silence is not idleness.
	Behind atomic.Bool

	queue   chan Delivery
	room    *semaphore.Weighted
	refused atomic.Int64 // messages and lines that came too late
}

func newInbox(env topology.Env, queue int) (*Inbox, context.CancelFunc) {
	in := &Inbox{Env: env, queue: make(chan Delivery, cmp.Or(queue, 1000)), room: semaphore.NewWeighted(inboxBytes)}
	var stop context.CancelFunc
	in.Context, stop = context.WithCancel(env.Context)
	return in, stop
}

// Put adds a delivery, and waits while the inbox is full. It fails only when the inbox's context ends.
func (in *Inbox) Put(d Delivery) error {
	const messageSize = 32
	size := len(d.Text)
	for i := range d.Messages {
		size += messageSize + len(d.Messages[i].Text)
	}
	d.arrived, d.weight = in.Now(), int64(min(size, inboxBytes))
	if in.room.Acquire(in.Context, d.weight) != nil || !send(in.Context, in.queue, d) {
		in.refused.Add(d.size())
		return in.Context.Err()
	}
	in.Wake()
	return nil
}

// PutMessage adds one message.
func (in *Inbox) PutMessage(name string, number int64, text string) error {
	return in.Put(Delivery{Chunk: Chunk{Name: name}, Messages: []Message{{Text: text, Number: number}}})
}

// PutLines adds all that next gives, and returns the error that ends it: io.EOF at a clean end.
func (in *Inbox) PutLines(next func() (Chunk, error)) error {
	for {
		chunk, err := next()
		if err == nil {
			err = in.Put(Delivery{Chunk: chunk})
		}
		if err != nil {
			return err
		}
	}
}

// take returns the next delivery, if one is waiting.
func (in *Inbox) take() (d Delivery, ok bool) {
	select {
	case d = <-in.queue:
		in.room.Release(d.weight)
		return d, true
	default:
		return d, false
	}
}

// size returns the number of messages, and of lines that are not blank.
func (d *Delivery) size() int64 {
	n := int64(len(d.Messages))
	for range d.lines {
		n++
	}
	return n
}

var (
	gaps = &topology.Tally{
		Name: "gaps in the input", Events: true,
		Advice: "this protocol keeps nothing for a client that is away, so an unknown number of messages may be missing",
	}
	stillDown = &topology.Tally{Name: "connections that were still down at the end", Events: true}
)

// Reconnect rides out a fault, by calling attempt for as long as retry allows.
func (in *Inbox) Reconnect(retry connect.Retry, fault error, attempt func() error) error {
	if err := in.Context.Err(); err != nil {
		return err
	}
	next := func() error { return fault }
	err := retry.Do(in.Env, func() error {
		try := next
		next = attempt
		return try()
	})
	if err != nil && in.Context.Err() != nil {
		in.Count(stillDown, 1, retry.Server+": "+fault.Error())
	}
	return err
}

// ReconnectWithGap is Reconnect for a protocol that loses what is sent in the meantime.
func (in *Inbox) ReconnectWithGap(retry connect.Retry, fault error, attempt func() error) error {
	began := time.Now()
	err := in.Reconnect(retry, fault, attempt)
	if err == nil {
		in.Count(gaps, 1, retry.Server+", for "+time.Since(began).Round(time.Millisecond).String()+" until "+time.Now().Format(time.TimeOnly))
	}
	return err
}
