package task

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/topology"
)

// savedPump is a source task's place in its input.
type savedPump struct {
	Records       int64
	Marker        Marker
	Owing, Closed bool
	Feeds         []savedFeed
	Pace          savedPace
}

type savedFeed struct {
	Spout, Index int
	Taken        int64
	Bookmark     []byte // of a live source
}

// savedPace is the pacer's fields of those names.
type savedPace struct{ Start, From, Skipped int64 }

// Emitted returns how many records a source task has emitted, and a place above them.
func (t *Task) Emitted() (records int64, below topology.Place) {
	return t.pump.records, t.pump.marker.Place
}

// Settle tells a source task that no fault can take it back below the place,
// so its live sources may acknowledge that much. Only a run with a guarantee needs it.
func (t *Task) Settle(below topology.Place) {
	t.pump.settled = t.pump.settled.Max(below)
	t.pump.acknowledge()
}

func (p *pump) save() savedPump {
	s := savedPump{Records: p.records, Marker: p.marker, Owing: p.owing, Closed: p.closed, Pace: p.paced}
	if p.pacer != nil {
		s.Pace.Start, s.Pace.From = p.pacer.start, p.pacer.from
	}
	for _, f := range p.feeds {
		saved := savedFeed{Spout: f.spout.ID, Index: f.source.Index(), Taken: f.taken}
		if f.live != nil {
			saved.Bookmark = f.live.Bookmark(f.taken)
		}
		s.Feeds = append(s.Feeds, saved)
	}
	return s
}

// resume brings newly opened sources to where they were.
func (p *pump) resume(s savedPump) {
	p.records, p.marker, p.owing, p.closed, p.paced = s.Records, s.Marker, s.Owing, s.Closed, s.Pace
	for _, saved := range s.Feeds {
		i := slices.IndexFunc(p.feeds, func(f *feed) bool { return f.spout.ID == saved.Spout && f.source.Index() == saved.Index })
		if i < 0 {
			p.fail(p.byID[saved.Spout], fmt.Errorf("its source %d, which the checkpoint has, is gone", saved.Index))
			return
		}
		f := p.feeds[i]
		if f.taken, f.flushed = saved.Taken, saved.Taken; f.live == nil {
			p.current = f.spout
			p.fail(f.spout, p.skip(f))
			p.current = nil
		}
	}
	p.Board.Sent(p.Index, p.marker.Place, p.records)
}

// skip reads past the records that a source has given before. That serves every
// file format, generator and replay alike, and none of them needs code for it.
func (p *pump) skip(f *feed) error {
	for left := f.taken; left > 0 && p.ctx.Err() == nil; {
		b, err := f.source.Read(int(min(left, int64(p.Run.Plan.BatchSize))))
		switch left -= int64(b.Len()); {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("the input ends %d records before the checkpoint's place in it", left)
		case err != nil:
			return err
		case b.Len() == 0:
			time.Sleep(lookAtBoard)
		}
	}
	return p.ctx.Err()
}
