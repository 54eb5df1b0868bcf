package spout

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// block is a run of one source's records.
type block[R any] struct {
	records  []R
	problems []problem // in the order of the input
	readAt   int64     // 0 if the records count as read when they are emitted

	// In a replay, the records' event times are times, moved by shift.
	times []record.Time
	shift record.Time
}

// problem is a line to be counted under a tally, once the records before it have been emitted.
type problem struct {
	after   int // records of the block
	tally   *topology.Tally
	example string
}

// reader gives a source's blocks.
type reader[R any] interface {
	// next returns a block that is good until the next call, or nil if there is
	// none yet, or io.EOF. It need make no more than limit records.
	next(limit int) (*block[R], error)
	close() error
}

// stamper is what a spout's sources share, to give records their places.
type stamper[R any] struct {
	layout *topology.Layout
	spout  int
	rate   int64 // logical records a second; 0 where live input has times of its own
	eventTime[R]
}

// eventTime finds the field of type record.Time in an R.
type eventTime[R any] struct {
	timed  bool
	offset uintptr
}

func eventTimeOf[R any]() eventTime[R] {
	if layout, err := topology.LayoutOf[R](); err == nil {
		for _, field := range layout.Schema.Fields {
			if field.Type.Go == reflect.TypeFor[record.Time]() {
				return eventTime[R]{timed: true, offset: field.Offset}
			}
		}
	}
	return eventTime[R]{}
}

func (e eventTime[R]) of(r *R) *record.Time {
	return (*record.Time)(unsafe.Add(unsafe.Pointer(r), e.offset))
}

func newStamper[R any](setup *Setup, rate int) *stamper[R] {
	layout, _ := topology.LayoutOf[R]() // AddSpout reports a fault
	return &stamper[R]{layout: layout, spout: setup.Number, rate: int64(rate), eventTime: eventTimeOf[R]()}
}

func (s *stamper[R]) opener(open func(topology.Env) (reader[R], error)) func(topology.Env) ([]topology.Source, error) {
	return func(env topology.Env) ([]topology.Source, error) {
		r, err := open(env)
		if err != nil {
			return nil, err
		}
		return []topology.Source{&source[R]{
			stamper: s, env: env, reader: r, index: env.Task,
			stamps: make([]topology.Stamp, env.BatchSize), time: math.MinInt64,
		}}, nil
	}
}

// source is a reader whose records have places.
type source[R any] struct {
	*stamper[R]
	env    topology.Env
	reader reader[R]
	index  int
	stamps []topology.Stamp

	block    block[R] // what is left of it
	done     int      // its records already given
	position int64    // the number of the next record
	time     int64    // stream time
}

func (s *source[R]) Index() int   { return s.index }
func (s *source[R]) Close() error { return s.reader.close() }

func (s *source[R]) Read(limit int) (topology.Batch, error) {
	for s.done == len(s.block.records) {
		s.report(s.done + 1)
		next, err := s.reader.next(limit)
		if next == nil {
			return topology.Batch{}, err
		}
		if s.block, s.done = *next, 0; len(next.records) == 0 {
			// Hand back control, or an input with no good line could not be stopped.
			s.report(1)
			s.env.Wake()
			return topology.Batch{}, nil
		}
	}
	low, high := s.done, min(s.done+limit, len(s.block.records))
	records, origin := s.block.records[low:high], s.block.readAt
	if origin == 0 {
		origin = s.env.Now()
	}
	if s.block.times != nil {
		s.moveTimes(records, s.block.times[low:high], s.block.shift)
	}
	if stamps := s.stamps[:len(records)]; s.timed {
		s.stampByEventTime(records, stamps, origin)
	} else {
		s.stampByLogicalTime(stamps, origin)
	}
	s.done, s.position = high, s.position+int64(len(records))
	s.report(high)
	return topology.BatchOf(s.layout, records, s.stamps), nil
}

// report counts the problems that lie among the block's first n records.
func (s *source[R]) report(n int) {
	for ; len(s.block.problems) > 0 && s.block.problems[0].after < n; s.block.problems = s.block.problems[1:] {
		s.env.Count(s.block.problems[0].tally, 1, s.block.problems[0].example)
	}
}

func (s *source[R]) moveTimes(records []R, times []record.Time, shift record.Time) {
	field := s.eventTime
	for i, time := range times {
		if time != record.NoTime {
			time += shift
		}
		*field.of(&records[i]) = time
	}
}

func (s *source[R]) firstOrder() uint64 {
	return topology.FirstOrder(s.spout, s.index) + uint64(s.position)
}

func (s *source[R]) stampByEventTime(records []R, stamps []topology.Stamp, origin int64) {
	field, now, order := s.eventTime, s.time, s.firstOrder()
	for i := range records {
		time := field.of(&records[i])
		if *time == record.NoTime {
			*time = record.Time((s.position + int64(i)) * 1000 / s.rate)
		}
		now = max(now, int64(*time))
		stamp := &stamps[i]
		stamp.Time, stamp.Order, stamp.Origin = now, order+uint64(i), origin
	}
	s.time = now
}

// stampByLogicalTime gives record i the time i × 1000 / rate, carrying the
// remainder along in place of a division for each.
func (s *source[R]) stampByLogicalTime(stamps []topology.Stamp, origin int64) {
	rate, order := s.rate, s.firstOrder()
	now, remainder := s.position*1000/rate, s.position*1000%rate
	step, stepRemainder := 1000/rate, 1000%rate
	for i := range stamps {
		stamp := &stamps[i]
		stamp.Time, stamp.Order, stamp.Origin = now, order+uint64(i), origin
		if now, remainder = now+step, remainder+stepRemainder; remainder >= rate {
			now, remainder = now+1, remainder-rate
		}
	}
}
