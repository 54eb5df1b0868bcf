package clitest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Running is a bench-submit that goes on while its test does.
type Running struct {
	t       testing.TB
	cmd     *exec.Cmd
	ended   chan struct{}
	outcome Outcome
}

// Background starts bench-submit. It is killed if the test ends first.
func Background(t testing.TB, args ...string) *Running {
	t.Helper()
	var stdout, stderr bytes.Buffer
	r := &Running{t: t, cmd: Command(t, args...), ended: make(chan struct{})}
	r.cmd.Stdout, r.cmd.Stderr = &stdout, &stderr
	if err := r.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = r.cmd.Wait() // the outcome has the status
		r.outcome = Outcome{t, "bench-submit " + strings.Join(args, " "), r.cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
		close(r.ended)
	}()
	return r
}

// patience is far more than any wait needs, and only turns a hang into a failure.
const patience = 2 * time.Minute

// Until returns once the condition holds. It ends the test if the command ends first.
func (r *Running) Until(what string, holds func() bool) {
	r.t.Helper()
	for giveUp := time.After(patience); !holds(); {
		select {
		case <-r.ended:
			if !holds() {
				r.t.Fatalf("%s ended before %s\n%s%s", r.outcome.command, what, r.outcome.Stdout, r.outcome.Stderr)
			}
		case <-giveUp:
			r.t.Fatalf("gave up waiting until %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Interrupt presses Ctrl-C, and waits for the end.
func (r *Running) Interrupt() Outcome {
	r.t.Helper()
	_ = r.cmd.Process.Signal(os.Interrupt) // it may have ended
	return r.Wait()
}

// Kill is kill -9, and waits for the end.
func (r *Running) Kill() Outcome {
	r.t.Helper()
	_ = r.cmd.Process.Kill() // it may have ended
	return r.Wait()
}

// Wait waits for the end.
func (r *Running) Wait() Outcome {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(patience):
		r.t.Fatalf("%v does not end", r.cmd.Args[1:])
	}
	return r.outcome
}
