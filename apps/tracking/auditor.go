package tracking

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/millrace-bench/millrace/topology"
)

// The kinds of span. Its series is a sender.
const (
	sent = iota
	received
	ended // the sender's input has To records, and no more
)

// auditor sets what came back against what was sent.
type auditor struct {
	loops bool // messages leave the topology, so the run's end does not wait for them
	tasks int  // of the input, each with one sender; 0 if it is live, and so has no end to wait for
	wait  time.Duration

	mu                   sync.Mutex
	senders              map[int]*sender
	repeated, outOfOrder int64
	news                 bool      // since the last call of Satisfied
	lastNews             time.Time // as of that call
	waited               bool      // it has waited as long as it should
}

type sender struct {
	sent, received numbers
	total          int64
	ended          bool
}

func (a *auditor) Hear(spans []topology.Span) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.senders == nil {
		a.senders = map[int]*sender{}
	}
	for _, span := range spans {
		if a.senders[span.Series] == nil {
			a.senders[span.Series] = &sender{}
		}
		switch s, all := a.senders[span.Series], (stretch{span.From, span.To}); span.Kind {
		case sent:
			s.sent.add(all)
		case ended:
			s.total, s.ended = span.To, true
		case received:
			a.repeated += all.len() - s.received.lacks(all)
			a.outOfOrder += s.received.lacks(stretch{all.from, min(all.to, s.received.end())})
			s.received.add(all)
		}
	}
	a.news = true
}

// allSent reports whether every sender has sent all of its input.
func (a *auditor) allSent() bool {
	done := 0
	for _, s := range a.senders {
		if s.ended && s.sent.end() == s.total {
			done++
		}
	}
	return a.tasks > 0 && done == a.tasks
}

func (a *auditor) missing() (n int64) {
	for _, s := range a.senders {
		for _, each := range s.sent {
			n += s.received.lacks(each)
		}
	}
	return n
}

// Satisfied waits only once all is sent. Until then a sink that cannot deliver has its own patience.
func (a *auditor) Satisfied(now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.news {
		a.news, a.lastNews = false, now
	}
	a.waited = a.waited || a.loops && a.allSent() && (a.missing() == 0 || now.Sub(a.lastNews) >= a.wait)
	return a.waited
}

// Findings calls no message lost that might have been on its way when the run was ended.
func (a *auditor) Findings() map[string]int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := map[string]int64{"sent": 0, "received": 0, "repeated": a.repeated, "out_of_order": a.outOfOrder}
	for _, s := range a.senders {
		found["sent"] += s.sent.len()
		found["received"] += s.received.len()
	}
	if missing := a.missing(); missing > 0 && a.loops && !a.waited {
		found["lost_or_under_way"] = missing
	} else {
		found["lost"] = missing
	}
	return found
}

// tellEnds has each task of a spout tell the auditor where its input ends, and
// returns how many will. No bolt could: the stream goes on while the way back is open.
func tellEnds(spout *topology.Node) (tasks int) {
	if spout.Spout.Live {
		return 0
	}
	open := spout.Spout.Open
	spout.Spout.Open = func(env topology.Env) ([]topology.Source, error) {
		sources, err := open(env)
		for i, source := range sources {
			sources[i] = &countedSource{Source: source, tell: env.Tell}
		}
		return sources, err
	}
	return spout.Tasks
}

type countedSource struct {
	topology.Source
	tell    func([]topology.Span)
	records int64
}

func (s *countedSource) Read(limit int) (topology.Batch, error) {
	b, err := s.Source.Read(limit)
	if s.records += int64(b.Len()); errors.Is(err, io.EOF) && s.tell != nil {
		s.tell([]topology.Span{{Kind: ended, Series: s.Index(), To: s.records}})
	}
	return b, err
}
