// Package clitest runs bench-submit for the project's tests, as a user does:
// in a process of its own. That process is the test binary, so it has whatever
// the test has registered, and the race detector if the test has.
package clitest

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
)

const actAsCommand = "CLITEST_ACT_AS_COMMAND"

// Main is the body of a TestMain. Pass it cli.Main.
func Main(m *testing.M, command func(args []string, stdin io.Reader, stdout, stderr io.Writer) int) {
	// A cluster starts its workers with an environment of its own.
	if os.Getenv(actAsCommand) != "" || slices.Equal(os.Args[1:], []string{"worker"}) {
		os.Exit(command(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// Command returns bench-submit with its arguments, ready to be adjusted and started.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), actAsCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// Outcome is how a command ended.
type Outcome struct {
	t              testing.TB
	command        string
	Status         int
	Stdout, Stderr string
}

// Run runs bench-submit to its end.
func Run(t testing.TB, args ...string) Outcome {
	t.Helper()
	return Finish(t, Command(t, args...))
}

// Finish runs a Command to its end.
func Finish(t testing.TB, cmd *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Outcome{t, "bench-submit " + strings.Join(cmd.Args[1:], " "), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Want ends the test unless the command had the status, and said each of the texts on stdout or stderr.
func (o Outcome) Want(status int, texts ...string) Outcome {
	o.t.Helper()
	if o.Status != status {
		o.t.Fatalf("%s: status %d, want %d\n%.4000s%.4000s", o.command, o.Status, status, o.Stdout, o.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.Stdout+o.Stderr, text) {
			o.t.Fatalf("%s: the output lacks %q\n%.4000s%.4000s", o.command, text, o.Stdout, o.Stderr)
		}
	}
	return o
}

// Result reads what the command printed under --json.
func (o Outcome) Result() (result bench.Result) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.Stdout), &result); err != nil {
		o.t.Fatalf("%s: %v\n%s%s", o.command, err, o.Stdout, o.Stderr)
	}
	return result
}

// Verified runs an application locally under --verify, and returns the result of a run that was right.
func Verified(t testing.TB, app string, flags ...string) bench.Result {
	t.Helper()
	return Run(t, append([]string{app, "local", "--verify", "--json"}, flags...)...).Want(0, `"verified":true`).Result()
}

// Digests returns each sink's digest.
func Digests(result bench.Result) map[string]string {
	digests := map[string]string{}
	for name, sink := range result.Sinks {
		digests[name] = sink.Digest
	}
	return digests
}

// File writes a temporary file and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
