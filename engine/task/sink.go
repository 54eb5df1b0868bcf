package task

import (
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/engine"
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
	bookmark  []byte
	delivery  engine.Delivery // in a fault test: what is not yet flushed
	stalled   atomic.Int64    // until when
}

// flushEvery is the longest that a busy task leaves a sink unflushed.
const flushEvery = int64(100 * time.Millisecond)

func (t *Task) openSink(n *node) {
	t.enter(n)
	writer, err := n.Sink(n.env)
	if t.fail(n, err); err == nil {
		n.sink = &sink{writer: writer, present: n.Presenter(), flushed: topology.Start, bookmark: n.env.Bookmarks[0]}
	}
	if err == nil && n.low.Place != topology.Start {
		t.reach(n)
	}
}

func (t *Task) write(n *node, from *lane, b topology.Batch) {
	t.sitOut(&n.sink.stalled)
	t.fail(n, n.sink.writer.Write(n.sink.present(b), from.sender))
	n.sink.dirty = true
	n.handled += int64(b.Len())
	if t.Run.Digests {
		digest := n.sink.digester.Sum(b)
		n.add(func(c *metrics.Counts) { c.Digest += digest })
	}
	now := t.Run.Now()
	n.record.Update(func(c *metrics.Counts) { recordLatency(&c.Latency, b.Stamps, now) })
	if d := &n.sink.delivery; t.Run.Recovery.Delivered != nil {
		d.Hashes = n.sink.digester.Hashes(d.Hashes, b, n.ID)
		for i := range b.Stamps {
			d.Worst = max(d.Worst, now-b.Stamps[i].Origin)
		}
	}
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
		t.bookmarkSink(n)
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
	if d := &n.sink.delivery; t.err == nil && len(d.Hashes) > 0 {
		t.Run.Recovery.Delivered(*d)
		*d = engine.Delivery{Hashes: d.Hashes[:0]}
	}
}

// bookmarkSink notes how far a sink that has just been flushed has come.
func (t *Task) bookmarkSink(n *node) {
	if writer, ok := n.sink.writer.(topology.Rewinder); ok && n.total != nil && t.err == nil {
		var err error
		n.sink.bookmark, err = writer.Bookmark()
		t.fail(n, err)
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
