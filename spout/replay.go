package spout

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"unsafe"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// maxReplayBytes is about the most memory that the records of a replay may take.
const maxReplayBytes = 4 << 30

// deck holds the input of all of a topology's spouts, because each lap moves
// all their times by one span. It is loaded once a process.
type deck struct {
	loaders     []func(topology.Env) error
	once        sync.Once
	err         error
	bytes       int
	first, last record.Time
}

func (d *deck) load(env topology.Env) error {
	d.once.Do(func() {
		for _, load := range d.loaders {
			if d.err == nil {
				d.err = load(env)
			}
		}
	})
	return d.err
}

// span returns the lap's length plus 1 ms, rounded up to a whole second.
func (d *deck) span() record.Time {
	if d.last < d.first {
		return 0
	}
	return ((d.last-d.first)/1000 + 1) * 1000
}

func replayed[R any](setup *Setup, once supply[R]) supply[R] {
	if once.Endless {
		setup.Config.Fail(fmt.Errorf("--replay needs an input that ends, and that of %s does not", setup.Spec.name()))
	}
	d := config.Once(setup.Config, func(config.Scope) *deck { return &deck{first: math.MaxInt64, last: math.MinInt64} })
	laps := make([]block[R], once.tasks)
	d.loaders = append(d.loaders, func(env topology.Env) (err error) {
		for env.Task = 0; env.Task < once.tasks && err == nil; env.Task++ {
			err = loadLap(d, env, once.open, &laps[env.Task])
		}
		return err
	})
	s := supply[R]{plugins: once.plugins + ", replayed", tasks: once.tasks, SpoutPlugin: topology.SpoutPlugin{Endless: true}}
	s.open = func(env topology.Env) (reader[R], error) {
		if err := d.load(env); err != nil {
			return nil, err
		}
		return &loop[R]{lap: laps[env.Task], span: d.span()}, nil
	}
	return s
}

func loadLap[R any](d *deck, env topology.Env, open func(topology.Env) (reader[R], error), lap *block[R]) (err error) {
	woken := make(chan struct{}, 1)
	env.Wake = topology.Waker(woken)
	r, err := open(env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	layout, _ := topology.LayoutOf[R]()
	var encoded []byte
	for env.Context.Err() == nil {
		b, err := r.next(env.BatchSize)
		switch {
		case errors.Is(err, io.EOF):
			lap.noteTimes(d)
			return nil
		case err != nil:
			return err
		case b == nil:
			select {
			case <-woken:
			case <-env.Context.Done():
			}
			continue
		}
		for i := range b.records {
			encoded = layout.Schema.At(unsafe.Pointer(&b.records[i])).Append(encoded[:0])
			d.bytes += int(layout.Schema.Size) + len(encoded)
		}
		if d.bytes > maxReplayBytes {
			return fmt.Errorf("the input is too large for --replay, which keeps up to %d GiB of records", maxReplayBytes>>30)
		}
		for _, p := range b.problems {
			p.after += len(lap.records)
			lap.problems = append(lap.problems, p)
		}
		lap.records = append(lap.records, b.records...)
	}
	return env.Context.Err()
}

// noteTimes keeps the records' own event times, which each lap overwrites.
func (b *block[R]) noteTimes(d *deck) {
	field := eventTimeOf[R]()
	if !field.timed {
		return
	}
	b.times = make([]record.Time, len(b.records))
	for i := range b.records {
		if b.times[i] = *field.of(&b.records[i]); b.times[i] != record.NoTime {
			d.first, d.last = min(d.first, b.times[i]), max(d.last, b.times[i])
		}
	}
}

// loop gives one lap again and again.
type loop[R any] struct {
	lap  block[R]
	span record.Time
	laps int64
}

// lastTime leaves timers and windows room above the highest event time.
const lastTime = math.MaxInt64 / 2

func (l *loop[R]) next(int) (*block[R], error) {
	if l.laps > 0 {
		if len(l.lap.records) == 0 {
			return nil, io.EOF
		}
		if l.lap.shift += l.span; l.lap.shift > lastTime {
			return nil, errors.New("--replay has moved event time past its limit; use an input that spans less time or has more records")
		}
	}
	l.laps++
	return &l.lap, nil
}

func (l *loop[R]) close() error { return nil }
