package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// ServeCommand is the word by which this executable must call [Serve].
const ServeCommand = "measure"

// cleanUpWait is how long a run that is given up has to take its job down.
const cleanUpWait = 20 * time.Second

// inFreshProcess carries an order out. A failure is in the reply's Run.Error.
func (s *Spec) inFreshProcess(ctx context.Context, o order) (r reply) {
	limit := s.Timeout + o.Schedule.MaxWarmup + o.Schedule.Window
	ctx, cancel := context.WithTimeout(ctx, time.Duration(limit*float64(time.Second)))
	defer cancel()
	err := s.call(ctx, o, &r)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		r.Run.Error = fmt.Sprintf("the run had not ended after %g s; --timeout allows it longer", limit)
	case err != nil:
		r.Run.Error = err.Error()
	}
	return r
}

func (s *Spec) call(ctx context.Context, o order, r *reply) error {
	folder, err := os.MkdirTemp("", "millrace-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	o.ReplyFile = filepath.Join(folder, "reply")
	cmd := exec.CommandContext(ctx, self, ServeCommand)
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	var said head
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = &said, lifeline.Close, cleanUpWait
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the experiment
	cmd.Env = append(os.Environ(), fmt.Sprintf("GOMEMLIMIT=%dMiB", s.HeapMiB))
	cores := s.Cores
	if o.oneThread {
		cores, cmd.Env = 1, append(cmd.Env, "GOMAXPROCS=1")
	}
	if err := startOn(cores, cmd); err != nil {
		return err
	}
	_ = json.NewEncoder(lifeline).Encode(o) // a process that does not read it has failed, which Wait tells
	if err := cmd.Wait(); err != nil {
		return errors.New(strings.TrimSpace(fmt.Sprintf("the run's process ended: %v\n%s", err, said)))
	}
	text, err := os.ReadFile(o.ReplyFile)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, r)
}

// head keeps the start of a process's output, where Go says why it crashed.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 2000-len(*h))]...)
	return len(p), nil
}
