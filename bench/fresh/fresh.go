// Package fresh carries out an order in a new process of this executable, so
// that no run inherits another's heap, and a crash ends only that run.
//
// An order may hold secrets, so it travels on standard input. That then stays
// open as a lifeline: its end shows that the caller has given up, or died.
package fresh

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// cleanUpWait is how long a run that is given up has to take its job down.
const cleanUpWait = 20 * time.Second

type envelope[O any] struct {
	Order     O
	ReplyFile string
}

// Call runs this executable with the one word command, by which it must call
// [Serve]. start may adjust the process, and starts it.
func Call[O any](ctx context.Context, command string, order O, reply any, start func(*exec.Cmd) error) error {
	folder, err := os.MkdirTemp("", "millrace-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	sent := envelope[O]{Order: order, ReplyFile: filepath.Join(folder, "reply")}
	cmd := exec.CommandContext(ctx, self, command)
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	var said head
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = &said, lifeline.Close, cleanUpWait
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the caller
	if err := start(cmd); err != nil {
		return err
	}
	_ = json.NewEncoder(lifeline).Encode(sent) // a process that does not read it has failed, which Wait tells
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("the run's process ended: %w%s", err, strings.TrimRight("\n"+string(said), " \n"))
	}
	text, err := os.ReadFile(sent.ReplyFile)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, reply)
}

// Serve is the body of the process: it reads an order and carries it out.
func Serve[O, R any](ctx context.Context, stdin io.Reader, carryOut func(context.Context, O) R) error {
	var got envelope[O]
	if err := json.NewDecoder(stdin).Decode(&got); err != nil {
		return fmt.Errorf("this command is for compare and sustain to call: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, stdin) // any end will do
	}()
	text, err := json.Marshal(carryOut(ctx, got.Order))
	if err != nil {
		return err
	}
	return os.WriteFile(got.ReplyFile, text, 0o600)
}

// head keeps the start of a process's output, where Go says why it crashed.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 2000-len(*h))]...)
	return len(p), nil
}
