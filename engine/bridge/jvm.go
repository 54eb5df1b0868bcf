package bridge

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command returns a JVM that has the engine and the adapter on its class path,
// for work that needs no job, such as asking a cluster for its status. args
// are the JVM's options, the main class and its arguments.
func (j *Java) Command(ctx context.Context, args ...string) *exec.Cmd {
	return j.command(ctx, j.Classes, args)
}

func (j *Java) command(ctx context.Context, adapter string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, j.Executable, append([]string{"-cp", classPath(append([]string{adapter}, j.Jars...)...)}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the submitter, which drains the run
	return cmd
}

// Command is Java.Command with the job's jar, and with the job's folder for temporary files.
func (j *Job) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := j.Java.command(ctx, j.Jar, append([]string{"-Djava.io.tmpdir=" + j.Folder, "-Dmillrace.folder=" + j.Folder, "-XX:-UsePerfData"}, args...))
	cmd.Dir = j.Folder
	return cmd
}

// RunJava is the Launch of a local run: it runs the engine's in-process cluster
// in a JVM with the user's jvm.options, until that exits or ctx ends. The main
// method must begin with Local.exitWithSubmitter(). If the JVM fails, the error
// is what it gave Local.fail, or else the end of its output.
func (j *Job) RunJava(ctx context.Context, args ...string) error {
	cmd := j.Command(ctx, slices.Concat(strings.Fields(jvmOptions.Get(j.Run.Plan.Topology.Config)), args)...)
	var output tail
	cmd.Stdout = &output
	return runOnLifeline(ctx, cmd, &output, 5*time.Second, j.Accepted)
}

// RunClient is the Launch of a remote run whose cluster only a JVM can speak to.
// The main method submits the job, calls Local.accepted(), and follows the job.
// It uses Local.whenReleased to take the job off the cluster. Errors are as for RunJava.
func (j *Job) RunClient(ctx context.Context, args ...string) error {
	cmd := j.Command(ctx, args...)
	cmd.Stdout = onWrite(j.Accepted)
	return runOnLifeline(ctx, cmd, &tail{}, patience, func() {})
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

// Output runs a Command, and returns what it printed. Errors are as for RunJava.
func (j *Java) Output(ctx context.Context, args ...string) ([]byte, error) {
	var answer bytes.Buffer
	cmd := j.Command(ctx, args...)
	cmd.Stdout = &answer
	err := runOnLifeline(ctx, cmd, &tail{}, time.Second, func() {})
	return answer.Bytes(), err
}

// runOnLifeline closes the JVM's standard input when ctx ends, and kills it if it outlasts the grace.
func runOnLifeline(ctx context.Context, cmd *exec.Cmd, output *tail, grace time.Duration, started func()) error {
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = output, lifeline.Close, grace
	if err = cmd.Start(); err == nil {
		started()
		err = cmd.Wait()
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if _, reason, given := strings.Cut(output.String(), failureMark); given {
		reason, _, _ = strings.Cut(reason, "\x00")
		return &failure{Message: reason}
	}
	return fmt.Errorf("the engine's JVM ended: %w\n%s", err, output)
}

// failureMark comes before the reason that Local.fail prints, and a NUL after it.
const failureMark = "\x00failed: "

// tail keeps the end of a process's output.
type tail struct{ text []byte }

const tailBytes = 8 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-tailBytes, 0):]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(string(t.text)) }
