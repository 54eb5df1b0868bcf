package tracking

import (
	"errors"
	"io"
	"slices"
	"sort"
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

// stretch is the numbers from one and below another.
type stretch struct{ from, to int64 }

func (s stretch) len() int64 { return max(s.to-s.from, 0) }

// numbers is a set, as rising stretches that do not touch. With no gaps it is one, however long the run.
type numbers []stretch

// near returns the indexes from and below which the stretches overlap or touch s.
func (n numbers) near(s stretch) (low, high int) {
	low = sort.Search(len(n), func(i int) bool { return n[i].to >= s.from })
	return low, low + sort.Search(len(n)-low, func(i int) bool { return n[low+i].from > s.to })
}

func (n *numbers) add(s stretch) {
	low, high := n.near(s)
	if low < high {
		s = stretch{min(s.from, (*n)[low].from), max(s.to, (*n)[high-1].to)}
	}
	*n = slices.Replace(*n, low, high, s)
}

// lacks returns how many numbers of s are not in the set.
func (n numbers) lacks(s stretch) int64 {
	count := s.len()
	low, high := n.near(s)
	for _, has := range n[low:high] {
		count -= stretch{max(has.from, s.from), min(has.to, s.to)}.len()
	}
	return count
}

func (n numbers) len() (count int64) {
	for _, s := range n {
		count += s.len()
	}
	return count
}

// end returns the number after the highest, or 0.
func (n numbers) end() int64 {
	if len(n) == 0 {
		return 0
	}
	return n[len(n)-1].to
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
