package task

import (
	"time"

	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// sink is one task of a sink.
type sink struct {
	present   func(topology.Batch) topology.Batch
	writer    topology.Writer // nil once closed
	digester  topology.Digester
	dirty     bool // written to since the last flush
	flushed   topology.Place
	flushedAt int64
}

// flushEvery is the longest that a busy task leaves a sink unflushed.
const flushEvery = int64(100 * time.Millisecond)

func (t *Task) openSink(n *node) {
	t.enter(n)
	writer, err := n.Sink(n.env)
	if t.fail(n, err); err == nil {
		n.sink = &sink{writer: writer, present: n.Presenter(), flushed: topology.Start}
	}
}

func (t *Task) write(n *node, from *lane, b topology.Batch) {
	t.fail(n, n.sink.writer.Write(n.sink.present(b), from.sender))
	n.sink.dirty = true
	n.handled += int64(b.Len())
	var digest uint64
	if t.Run.Digests {
		digest = n.sink.digester.Sum(b)
	}
	now := t.Run.Now()
	n.record.Update(func(c *metrics.Counts) {
		c.Digest += digest
		recordLatency(&c.Latency, b.Stamps, now)
	})
}

// recordLatency records every tuple, a run of equal origins at a time.
func recordLatency(h *metrics.Histogram, stamps []topology.Stamp, now int64) {
	origin, start := stamps[0].Origin, 0
	for i := range stamps {
		if stamps[i].Origin != origin {
			h.Record(now-origin, int64(i-start))
			origin, start = stamps[i].Origin, i
		}
	}
	h.Record(now-origin, int64(len(stamps)-start))
}

// reach posts a sink's new marker. The end counts only once all is delivered.
func (t *Task) reach(n *node) {
	if n.low.Place == topology.End {
		t.flushWriter(n)
		t.fail(n, n.sink.close())
	}
	t.post(n)
}

func (t *Task) flushSink(n *node, idle bool) {
	if n.sink.dirty && (idle || t.since-n.sink.flushedAt >= flushEvery) {
		t.flushWriter(n)
		t.post(n)
	}
}

func (t *Task) flushWriter(n *node) {
	if t.err == nil {
		left := t.enter(n)
		t.fail(n, n.sink.writer.Flush())
		t.enter(left)
		n.sink.dirty, n.sink.flushedAt = false, t.since
	}
}

func (t *Task) post(n *node) {
	if t.err != nil {
		return
	}
	if !n.sink.dirty {
		n.sink.flushed = n.low.Place
	}
	t.Board.Reached(n.Node, t.Index, n.low.Place, n.sink.flushed)
}

func (s *sink) close() error {
	writer := s.writer
	if s.writer = nil; writer == nil {
		return nil
	}
	return writer.Close()
}
