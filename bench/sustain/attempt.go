package sustain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/fresh"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/topology"
)

// Progress is how far an attempt has come.
type Progress struct {
	bench.Status
	Rules  *topology.Rating
	Size   int
	Rate   float64 // records a second since the last Progress; 0 at the start of a phase
	Memory int64   // bytes that the run's processes hold; 0 if not known
}

// tellEvery is the time between two reports of progress within a phase.
const tellEvery = 10 * time.Second

// Serve is the body of an attempt's process.
func Serve(ctx context.Context, stdin io.Reader, tell func(Progress)) error {
	return fresh.Serve(ctx, stdin, func(ctx context.Context, o order) (r reply) {
		var err error
		if r.Attempt, err = o.attempt(ctx, tell); err != nil {
			r.Error = err.Error()
		}
		return r
	})
}

func (o order) attempt(ctx context.Context, tell func(Progress)) (Attempt, error) {
	trial, err := o.prepare()
	if err != nil {
		return Attempt{}, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	r := &referee{Attempt: Attempt{Size: o.Size}, trial: trial, tell: tell, stop: make(chan struct{})}
	go func() { giveUp(watchMemory(ctx, int64(o.MemoryMiB)<<20, &r.memory)) }()
	session := bench.Session{Console: io.Discard, Log: io.Discard, Stop: r.stop}
	if !o.Probe {
		session.Watch = r.watch
	}
	r.Result, err = trial.Run(ctx, session)
	switch short, ranOut := errors.AsType[outOfMemory](context.Cause(ctx)); {
	case r.Limit != "" && (err == nil || ranOut): // it was met first
	case err != nil && ranOut:
		r.Limit, r.Cause, r.Result = MemoryLimit, short.Error(), nil
	case err != nil:
		if r.Result != nil {
			for _, mismatch := range r.Result.Mismatches {
				err = fmt.Errorf("%w\n%s", err, mismatch)
			}
		}
		return r.Attempt, err
	case r.Result.Responses.Late():
		r.miss(r.Result.Responses[0])
	case len(r.Result.Responses) == 0 && !o.Probe:
		return r.Attempt, errors.New("no result with a deadline came while the input was paced, so there is nothing to rate")
	case r.Result.WarmupSeconds == 0 && trial.HasLeadIn():
		return r.Attempt, errors.New("the input ended before its pace applied, so there is nothing to rate")
	default:
		r.Second = 0
	}
	return r.Attempt, nil
}

// referee follows a run, and ends it at the first late result.
type referee struct {
	Attempt
	trial  *bench.Trial
	tell   func(Progress)
	stop   chan struct{}
	memory atomic.Int64

	told   bench.Status
	recent []bench.Status // over the last lookBack of paced input
}

// lookBack is the stretch before a late result in which its cause is sought.
const lookBack = 10 * time.Second

func (r *referee) watch(now bench.Status) {
	if now.Phase != r.told.Phase || now.Elapsed-r.told.Elapsed >= tellEvery {
		p := Progress{Status: now, Rules: r.trial.App.Rating, Size: r.Size, Memory: r.memory.Load()}
		if now.Phase == r.told.Phase {
			p.Rate = float64(now.Records-r.told.Records) / (now.Elapsed - r.told.Elapsed).Seconds()
		}
		r.tell(p)
		r.told = now
	}
	if now.Standing == nil || r.Limit != "" {
		return
	}
	if r.Second = now.StreamSeconds; now.Phase == bench.Running {
		r.recent = append(slices.DeleteFunc(r.recent, func(s bench.Status) bool { return now.Elapsed-s.Elapsed > lookBack }), now)
	}
	if now.Responses.Late() {
		r.miss(now.Responses[0])
		r.trial.Verify = false // the size is lost whatever the answer, and the check may take hours
		close(r.stop)
	}
}

// miss blames a late result on the generator if that took most of its tasks' time just before.
func (r *referee) miss(late bench.Response) {
	r.Limit, r.Cause = ResponseLimit, fmt.Sprintf("a result of %s took %.2f s, and its deadline is %g s", late.Sink, late.WorstMs/1000, late.DeadlineMs/1000)
	if len(r.recent) < 2 {
		return
	}
	first, last := r.recent[0], r.recent[len(r.recent)-1]
	if share := float64(last.Generating-first.Generating) / float64(last.Elapsed-first.Elapsed); share > generatorShare {
		r.Limit, r.Cause = results.GeneratorLimit, fmt.Sprintf("%s; generating took %.0f%% of the time, so the engine may hold more", r.Cause, 100*share)
	}
}
