package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/engine/bridge"
)

// backgroundFlag marks the submitter that --detach starts. It writes a byte to
// descriptor 3 once the cluster has its job.
const backgroundFlag = "in-background"

// detach runs the same command in the background, and returns once the cluster
// has taken the job, so that a refusal still reaches the user.
func detach(cmd *cobra.Command, args []string, trial *bench.Trial) error {
	if !trial.Target.Remote {
		return errors.New("--detach is for a running cluster, want remote in place of local")
	}
	if slices.Contains(slices.Collect(maps.Values(trial.Config.Inputs())), "-") {
		return errors.New("--detach leaves no standard input to read, want a file")
	}
	folder, err := runFolder(trial.Target.Name)
	if err != nil {
		return failed(err)
	}
	result, log := filepath.Join(folder, "result"), filepath.Join(folder, "log")
	if err := startSubmitter(args, result, log); err != nil {
		said, _ := os.ReadFile(log) // empty if it never started
		if text := strings.TrimSpace(strings.ReplaceAll(string(said), "bench-submit: ", "")); text != "" {
			err = errors.New(text)
		}
		return failed(errors.Join(err, os.RemoveAll(folder)))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "submitted %s\n  result  %s\n  log     %s\n", trial.Target.Name, result, log)
	return failed(err)
}

func runFolder(name string) (string, error) {
	cache, err := bridge.CacheFolder()
	if err != nil {
		return "", err
	}
	runs := filepath.Join(cache, "runs")
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(runs, name+time.Now().Format("-20060102-150405-"))
}

func startSubmitter(args []string, result, log string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stdout, errResult := os.Create(result)
	stderr, errLog := os.Create(log)
	heard, told, errPipe := os.Pipe()
	for _, file := range []*os.File{stdout, stderr, heard, told} {
		defer file.Close()
	}
	if err := errors.Join(errResult, errLog, errPipe); err != nil {
		return err
	}
	submitter := exec.Command(self, append([]string{"--" + backgroundFlag}, args...)...)
	submitter.Stdout, submitter.Stderr, submitter.ExtraFiles = stdout, stderr, []*os.File{told}
	submitter.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(submitter.Start(), told.Close()); err != nil {
		return err
	}
	if _, err := heard.Read(make([]byte, 1)); err != nil {
		return submitter.Wait()
	}
	return submitter.Process.Release()
}

// foreground returns how a submitter in the background lets the command that started it return.
func foreground() (release func()) {
	syscall.CloseOnExec(3)
	told := os.NewFile(3, "foreground")
	return func() {
		_, _ = told.Write([]byte{1}) // it may have been interrupted, and the run goes on
		told.Close()
	}
}
