package topology

import "time"

// Auditor keeps a run's books in the process that started it. What tasks tell
// it is outside their state: no worker's death loses it, and no checkpoint
// rolls it back. So it can say what a fault did. Several goroutines may call it.
type Auditor interface {
	// Hear takes what one task has told, in that order.
	Hear(spans []Span)
	// Satisfied reports whether the input should end, since there is nothing more to wait for.
	Satisfied(now time.Time) bool
	// Findings returns counts by name, once the run has ended.
	Findings() map[string]int64
}

// Span tells an [Auditor] of the numbers of a series from From and below To. The application gives Kind its meaning.
type Span struct {
	Kind, Series int
	From, To     int64
}

// Tell has the run's [Auditor] told of a number. That happens before the
// engine learns that the tuple in hand is done, and so before any ack of it.
func (c *Context) Tell(kind, series int, number int64) {
	if n := len(c.told) - 1; n >= 0 && c.told[n].Kind == kind && c.told[n].Series == series && c.told[n].To == number {
		c.told[n].To++
	} else if c.env.Tell != nil {
		c.told = append(c.told, Span{Kind: kind, Series: series, From: number, To: number + 1})
	}
}

func (c *Context) flushTold() {
	if len(c.told) > 0 {
		c.env.Tell(c.told)
		c.told = c.told[:0]
	}
}
