package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// Board is where tasks post how far they are, and where the tasks of the first
// stage, the source tasks, read how far the others are.
type Board interface {
	// Sent posts that a source task has emitted so many records, and will emit none below the place.
	Sent(task int, below topology.Place, records int64)
	// Reached posts that a task of a sink has been given all results below the
	// one place, and has flushed all below the other.
	Reached(sink *topology.Node, task int, given, flushed topology.Place)
	// Pacing posts that a source task has ended its unpaced lead-in.
	Pacing()
	// Claim asks for n of Load.Records, and returns how many were still to be had.
	// Source tasks call it, once a batch, only if they share a limit on live input.
	Claim(n int64) int64
	// View returns what a source task needs to know.
	View(task int) View
}

// View is a run's progress as one source task sees it. It may lag.
type View struct {
	Started  int64          // when the sources may begin; 0 until every task is open
	Stopping bool           // the input is to end now
	Records  int64          // emitted by the other source tasks
	Lowest   topology.Place // of the other source tasks
	Highest  topology.Place // the furthest that another source task came before it ended
	Reached  topology.Place // the lowest at the sinks
	Flushed  topology.Place
}

// Progress is the Board of a whole run. It is safe for several goroutines.
type Progress struct {
	mu        sync.Mutex
	now       metrics.Clock
	started   int64
	startCPU  time.Duration
	ended     int64
	stopping  bool
	acks      bool
	unclaimed int64
	sources   []sourceProgress
	sinks     map[int][]sinkProgress // by node
	lowest    sinkProgress

	begun, pacing chan struct{}
	oncePacing    sync.Once
}

type sourceProgress struct {
	sent     milestone
	furthest topology.Place // before the end
	underWay []milestone    // those that have not reached the sinks
	done     int64
	most     int64 // the most records that it has sent, since a restart takes it back
	acked    int64
}

// milestone says that a source task's first so many records lie below a place.
type milestone struct {
	below   topology.Place
	records int64
}

type sinkProgress struct{ given, flushed topology.Place }

func newProgress(plan *Plan, records int64, now metrics.Clock) *Progress {
	start := sinkProgress{given: topology.Start, flushed: topology.Start}
	p := &Progress{now: now, unclaimed: records, sinks: map[int][]sinkProgress{}, lowest: start, begun: make(chan struct{}), pacing: make(chan struct{})}
	p.sources = slices.Repeat([]sourceProgress{{sent: milestone{below: topology.Start}, furthest: topology.Start}}, plan.Stages[0].Tasks)
	for _, sink := range plan.Topology.With(topology.SinkRole) {
		p.sinks[sink.ID] = slices.Repeat([]sinkProgress{start}, sink.Tasks)
	}
	return p
}

// Start lets the sources begin. The engine calls it once, when every task is open.
func (p *Progress) Start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started, p.startCPU = p.now(), metrics.CPUTime()
	close(p.begun)
}

// CPUAtStart returns the processor time that this process had used at Start.
func (p *Progress) CPUAtStart() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.startCPU
}

// End notes that every task has ended. An engine calls it if it has more to do
// before it returns, such as stopping a cluster, which is no part of the run.
func (p *Progress) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = p.now()
}

// Ended returns when End was called, or 0.
func (p *Progress) Ended() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended
}

// Begun is closed by Start.
func (p *Progress) Begun() <-chan struct{} { return p.begun }

// Paced is closed when the first source task ends its unpaced lead-in.
func (p *Progress) Paced() <-chan struct{} { return p.pacing }

// Stop ends each source's input. The run then drains.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopping = true
}

// Records returns how many records the sources have emitted, and of how many
// the work has reached the sinks.
func (p *Progress) Records() (sent, done int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.sources {
		sent, done = sent+p.sources[i].most, done+p.sources[i].done
	}
	return sent, done
}

// Ack notes that the engine has acknowledged a source task's first so many records.
func (p *Progress) Ack(task int, records int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.acks, p.sources[task].acked = true, records
}

// Owed returns how many records have been passed by the sinks' markers, but
// are not acknowledged: some of their work may still be to replay.
func (p *Progress) Owed() (records int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; p.acks && i < len(p.sources); i++ {
		records += max(p.sources[i].done-p.sources[i].acked, 0)
	}
	return records
}

// Sent implements Board.
func (p *Progress) Sent(task int, below topology.Place, records int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &p.sources[task]
	if s.most = max(s.most, records); records < s.sent.records {
		s.underWay = slices.DeleteFunc(s.underWay, func(m milestone) bool { return m.records > records })
	} else if records > s.sent.records {
		s.underWay = append(s.underWay, milestone{below: below, records: records})
	}
	if s.sent = (milestone{below: below, records: records}); below != topology.End {
		s.furthest = below
	}
	s.settle(p.lowest.given)
}

// Reached implements Board.
func (p *Progress) Reached(sink *topology.Node, task int, given, flushed topology.Place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sinks[sink.ID][task] = sinkProgress{given: given, flushed: flushed}
	for _, tasks := range p.sinks {
		for _, other := range tasks {
			given, flushed = given.Min(other.given), flushed.Min(other.flushed)
		}
	}
	p.lowest = sinkProgress{given: given, flushed: flushed}
	for i := range p.sources {
		p.sources[i].settle(given)
	}
}

func (s *sourceProgress) settle(reached topology.Place) {
	n := 0
	for ; n < len(s.underWay) && !reached.Before(s.underWay[n].below); n++ {
		s.done = max(s.done, s.underWay[n].records)
	}
	s.underWay = slices.Delete(s.underWay, 0, n)
}

// Pacing implements Board.
func (p *Progress) Pacing() { p.oncePacing.Do(func() { close(p.pacing) }) }

// Claim implements Board.
func (p *Progress) Claim(n int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	n = min(n, p.unclaimed)
	p.unclaimed -= n
	return n
}

// View implements Board.
func (p *Progress) View(task int) View {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := View{
		Started: p.started, Stopping: p.stopping,
		Lowest: topology.End, Highest: topology.Start, Reached: p.lowest.given, Flushed: p.lowest.flushed,
	}
	for i := range p.sources {
		if s := &p.sources[i]; i != task {
			v.Records, v.Lowest, v.Highest = v.Records+s.sent.records, v.Lowest.Min(s.sent.below), v.Highest.Max(s.furthest)
		}
	}
	return v
}
