package fault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/millrace-bench/millrace/engine"
)

// Report is what a run's faults cost.
type Report struct {
	Faults []Effect `json:"faults"`
	// Ended says why the job did not outlive them. It is empty if it did.
	Ended string `json:"ended,omitempty"`
	// Damage is nil if the input cannot be read again for the reference.
	Damage *Damage `json:"results,omitempty"`
}

// Test is the faults of one run.
type Test struct {
	run     *engine.Run
	planned []Planned
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	got     *ledger
	worst   int64
	samples []sample
	blows   []blow // of the first so many planned
}

// Start attaches the faults to a run that has not begun.
func Start(run *engine.Run, planned []Planned) (*Test, error) {
	got, err := newLedger()
	if err != nil {
		return nil, err
	}
	t := &Test{run: run, got: got, planned: slices.SortedStableFunc(slices.Values(planned), func(a, b Planned) int { return cmp.Compare(a.At, b.At) })}
	run.Recovery.Strikes, run.Recovery.Delivered = make(chan engine.Strike), t.delivered
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	for _, work := range []func(context.Context){t.strike, t.watch} {
		t.running.Go(func() {
			select {
			case <-run.Progress.Begun():
				work(ctx)
			case <-ctx.Done():
			}
		})
	}
	return t, nil
}

func (t *Test) elapsed() time.Duration {
	return time.Duration(t.run.Now() - t.run.Progress.View(0).Started)
}

func (t *Test) strike(ctx context.Context) {
	for _, p := range t.planned {
		select {
		case <-time.After(p.At - t.elapsed()):
		case <-ctx.Done():
			return
		}
		if t.run.Progress.Ended() > 0 {
			return
		}
		sent := make(chan int64, 1)
		s := engine.Strike{Fault: p.Fault, Struck: func() {
			records, _ := t.run.Progress.Records()
			sent <- records
		}}
		select {
		case t.run.Recovery.Strikes <- s:
		case <-ctx.Done():
			return
		}
		b := blow{at: t.elapsed()}
		select {
		case b.sent = <-sent:
		case <-ctx.Done():
			b.sent, _ = t.run.Progress.Records()
		}
		t.blows = append(t.blows, b)
	}
}

func (t *Test) watch(ctx context.Context) {
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for ended := false; !ended; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		ended = ctx.Err() != nil || t.run.Progress.Ended() > 0
		_, done := t.run.Progress.Records()
		s := sample{at: t.elapsed(), done: done}
		// Records go on falling due after the input's end, or its end would pass for a recovery.
		s.backlog = t.run.Load.Offered(s.at.Seconds()) - float64(done-t.run.Progress.Owed())
		t.mu.Lock()
		s.worst, t.worst = time.Duration(t.worst), 0
		t.mu.Unlock()
		t.samples = append(t.samples, s)
	}
}

func (t *Test) delivered(d engine.Delivery) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.worst = max(t.worst, d.Worst)
	for _, hash := range d.Hashes {
		t.got.add(hash)
	}
}

// Stop follows the run's end, and reports whether a worker was killed.
func (t *Test) Stop() (killed bool) {
	t.stop()
	t.running.Wait()
	return slices.ContainsFunc(t.planned[:len(t.blows)], func(p Planned) bool { return p.Kind == engine.Kill })
}

// Effects follows Stop.
func (t *Test) Effects() (effects []Effect) {
	var usual float64
	for i, p := range t.planned {
		e := Effect{Kind: string(p.Kind), Target: p.Target, AtSeconds: p.At.Seconds(), LengthSeconds: p.Length.Seconds(), Struck: i < len(t.blows)}
		samples := t.samples
		if i+1 < len(t.blows) {
			end, _ := slices.BinarySearchFunc(samples, t.blows[i+1].at, func(s sample, at time.Duration) int { return cmp.Compare(s.at, at) })
			samples = samples[:end]
		}
		if e.Struck {
			b := t.blows[i]
			if i > 0 && effects[i-1].feltAt(b.at) {
				b.usual = usual
			}
			e.AtSeconds = b.at.Seconds()
			usual = e.measure(b, samples, t.run.Load.Rate)
		}
		effects = append(effects, e)
	}
	return effects
}

// Damage follows Stop. It calls reference, which gives result the hash of each right result.
func (t *Test) Damage(reference func(result func(hash uint64)) error) (*Damage, error) {
	want, err := newLedger()
	if err != nil {
		return nil, err
	}
	defer want.close()
	if err := reference(want.add); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	damage, err := t.got.against(want)
	if err != nil {
		return nil, fmt.Errorf("the results' hashes, 16 bytes for each in the temporary folder: %w", err)
	}
	return damage, nil
}

// Close lets go of the hashes.
func (t *Test) Close() { t.got.close() }
