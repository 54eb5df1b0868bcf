package topology

import (
	"fmt"
	"iter"
	"math"
	"reflect"
)

// Context is one task of a bolt, as its handlers see it.
type Context struct {
	cause    *Stamp // the tuple or timer in hand
	serial   uint64
	due      int64  // the first of all timers
	key      uint32 // the entry in hand, or noKey
	dropping bool

	node      *Node
	env       Env
	emit      func(*Port, Batch)
	outs      []interface{ flush() }
	keys      keyedState
	timers    timers
	onTimer   func(keys []uint32)
	shared    []sharedState
	sharedDue int64
	onShared  func()
	endTime   int64
	tallies   []tallyCount
	observed  []Observed
	told      []Span
	scratch   []any
	arena     Arena
	recovered func() // ends the fault of the last SetHealth
}

const noKey = math.MaxUint32

type tallyCount struct {
	tally *Tally
	n     int64
}

// Place returns the place of the tuple or timer in hand.
func (c *Context) Place() Place { return c.cause.Place }

// Time returns the stream time of the tuple or timer in hand, in ms.
func (c *Context) Time() int64 { return c.cause.Time }

// PastEnd reports whether the input has ended and time has run on beyond its
// last stream time. Timers go on firing until none is set.
func (c *Context) PastEnd() bool { return c.cause.Time > c.endTime }

// SetTimer asks for the bolt's [OnTimer] handler to be called for the key in
// hand, before any tuple whose stream time is at or more. With no key in hand
// it asks for the [OnSharedTimer] handler. Each has one timer, and the earliest
// request wins: the handler sets the next. A time that is not in the future
// stands for the next millisecond.
func (c *Context) SetTimer(at int64) {
	at = max(at, c.cause.Time+1)
	switch {
	case c.key == noKey && c.onShared != nil:
		c.sharedDue = min(c.sharedDue, at)
	case c.key != noKey && c.onTimer != nil:
		if due := c.keys.timer(c.key); at < *due {
			*due = at
			c.timers.add(at, c.key)
		}
	default:
		panic("a timer is set, but the bolt has no handler for it: add OnTimer or OnSharedTimer")
	}
	c.due = min(c.due, at)
}

// NextMultiple returns the first multiple of period after the time in hand,
// which is when a periodic timer falls.
func (c *Context) NextMultiple(period int64) int64 {
	past := c.cause.Time % period
	if past < 0 {
		past += period
	}
	return c.cause.Time - past + period
}

// Drop forgets the key in hand, with its state and timer, once the handler returns.
func (c *Context) Drop() {
	if c.key == noKey {
		panic("Drop is called with no key in hand")
	}
	c.dropping = true
}

// release ends the turn of the key in hand.
func (c *Context) release() {
	if c.dropping {
		c.dropping = false
		c.keys.drop(c.key)
	}
}

// Count adds one to a tally that the run reports.
func (c *Context) Count(tally *Tally) {
	for i := range c.tallies {
		if c.tallies[i].tally == tally {
			c.tallies[i].n++
			return
		}
	}
	c.tallies = append(c.tallies, tallyCount{tally: tally, n: 1})
}

// CountWith is Count with an example, such as a fault. The run reports the first few.
func (c *Context) CountWith(tally *Tally, example string) { c.env.Count(tally, 1, example) }

// Print writes whole lines to the run's console. They are no results, so
// --verify neither checks nor repeats them, and a failure to write is passed over.
func (c *Context) Print(lines []byte) {
	if c.env.Stdout != nil {
		_, _ = c.env.Stdout.Write(lines)
	}
}

// Text returns a copy of data as text for a tuple, without an allocation of its own.
func (c *Context) Text(data []byte) string { return c.arena.Text(data) }

// Shared returns the task's state of type S, which a [Broadcast] input feeds.
// Other handlers only read it, so that it stays the same in every task.
func Shared[S any](c *Context) *S {
	for i := range c.shared {
		if state, ok := c.shared[i].state.(*S); ok {
			return state
		}
	}
	panic(fmt.Sprintf("the bolt has no broadcast state of type %s", reflect.TypeFor[S]()))
}

// Keys visits the task's keys with their state, in no set order. Each is the
// key in hand during its turn, and may be dropped or given a timer.
func Keys[K comparable, S any](c *Context) iter.Seq2[K, *S] {
	keys, ok := c.keys.(*keyed[K, S])
	if !ok || c.key != noKey {
		panic(fmt.Sprintf("Keys wants a bolt that keeps a %s for each %s, and a handler with no key in hand", reflect.TypeFor[S](), reflect.TypeFor[K]()))
	}
	return func(yield func(K, *S) bool) {
		for index, e := range keys.all() {
			c.key = index
			more := yield(e.key, &e.state)
			c.release()
			if !more {
				break
			}
		}
		c.key = noKey
	}
}

// Scratch returns the task's working space of type S, such as a buffer. It is
// no state: nothing that a handler leaves in it may affect a later result.
func Scratch[S any](c *Context) *S {
	for _, space := range c.scratch {
		if space, ok := space.(*S); ok {
			return space
		}
	}
	space := new(S)
	c.scratch = append(c.scratch, space)
	return space
}
