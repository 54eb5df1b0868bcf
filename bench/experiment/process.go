package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/millrace-bench/millrace/bench/fresh"
)

// ServeCommand is the word by which this executable must call [Serve].
const ServeCommand = "measure"

// inFreshProcess carries an order out. A failure is in the reply's Run.Error.
func (s *Spec) inFreshProcess(ctx context.Context, o order) (r reply) {
	limit := s.Timeout + o.Schedule.MaxWarmup + o.Schedule.Window + o.Seconds
	ctx, cancel := context.WithTimeout(ctx, time.Duration(limit*float64(time.Second)))
	defer cancel()
	err := fresh.Call(ctx, ServeCommand, o, &r, func(cmd *exec.Cmd) error { return s.start(cmd, o) })
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		r.Run.Error = fmt.Sprintf("the run had not ended after %g s; --timeout allows it longer", limit)
	case err != nil:
		r.Run.Error = err.Error()
	}
	return r
}

func (s *Spec) start(cmd *exec.Cmd, o order) error {
	cmd.Env = append(os.Environ(), fmt.Sprintf("GOMEMLIMIT=%dMiB", s.HeapMiB))
	cores := s.Cores
	if o.oneThread {
		cores, cmd.Env = 1, append(cmd.Env, "GOMAXPROCS=1")
	}
	return startOn(cores, cmd)
}
