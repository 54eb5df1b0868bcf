package task

import (
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/engine"
)

// Suffer starts a pause of the task, or a stall of one of its sinks. Any goroutine may call it.
func (t *Task) Suffer(f engine.Fault) {
	until := &t.paused
	if f.Kind == engine.Stall {
		until = &t.byID[f.Sink].sink.stalled
	}
	until.Store(max(until.Load(), t.Run.Now()+int64(f.Length)))
}

// sitOut waits for the end of a pause or stall, if there is one.
func (t *Task) sitOut(until *atomic.Int64) {
	for end := until.Load(); end != 0; end = until.Load() {
		select {
		case <-time.After(time.Duration(end - t.Run.Now())):
		case <-t.ctx.Done():
		}
		until.CompareAndSwap(end, 0)
	}
}
