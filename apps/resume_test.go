package apps_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/engine/checkpoint"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/topology"
)

var (
	kills = flag.Int("kills", 2, "how often each application is killed and resumed")
	store = flag.Bool("store", false, "add a stored checkpoint for each application that has none in this format")
)

// light are settings under which state is small enough to save many times a second.
func light(app topology.App) []string {
	if app.Name != "voipstream" {
		return nil
	}
	flags := []string{"--set", "vs.variation.aprox_size=2000"}
	for _, filter := range []string{"rcr", "ecr", "encr", "ct24", "ecr24"} {
		flags = append(flags, "--set", "vs."+filter+".num_elements=200")
	}
	return flags
}

// linesIn returns each sink's lines, in any order and from any of its tasks.
func linesIn(t *testing.T, dir string) (lines []string) {
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sink, _, _ := strings.Cut(filepath.Base(file), "@")
		for line := range strings.Lines(string(text)) {
			lines = append(lines, sink+": "+line)
		}
	}
	slices.Sort(lines)
	return lines
}

func newest(dir string) string {
	files, _ := filepath.Glob(filepath.Join(dir, "checkpoint-*"))
	return slices.Max(append(files, ""))
}

func TestKilledRunsResumeToTheResultsOfAnUnbrokenOne(t *testing.T) {
	const killsInARun = 4
	eachApp(t, func(t *testing.T, app topology.App, _ *topology.Topology) {
		count, _ := strconv.Atoi(records(app))
		for seed, left := uint64(len(app.Name)), *kills; left > 0; seed++ {
			r, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
			flags := append(light(app), app.Name, "local", "--records", records(app), "--set", fmt.Sprint(app.Prefix, ".spout.threads=", 1+r.IntN(2)))
			into := func(folder string) []string {
				return append(slices.Clone(flags), "--set", app.Prefix+".sink.path="+filepath.Join(dir, folder, "%(componentid)@%(taskindex)"))
			}
			clitest.Run(t, into("whole")...).Want(0)
			broken := append(into("broken"), "--verify", "--checkpoint", dir, "--set", "topology.checkpoint_ms=25",
				"--parallelism", strconv.Itoa(1+r.IntN(3)), "--set", "topology.fuse="+[]string{"keyed", "forward", "none"}[seed%3])
			for i := 0; i < killsInARun && left > 0; i++ {
				before, run := newest(dir), clitest.Background(t, append(broken, "--rate", strconv.Itoa(count))...)
				if r.IntN(4) > 0 { // otherwise it may still be starting
					run.Until("a new checkpoint", func() bool { return newest(dir) != before })
				}
				time.Sleep(time.Duration(r.IntN(200)) * time.Millisecond)
				if outcome := run.Kill(); outcome.Status != -1 {
					outcome.Want(0)
					break
				}
				left--
			}
			clitest.Run(t, append(broken, "--json")...).Want(0, `"verified":true`)
			if got, want := linesIn(t, filepath.Join(dir, "broken")), linesIn(t, filepath.Join(dir, "whole")); len(want) == 0 || !slices.Equal(got, want) {
				t.Fatalf("seed %d: the files hold %d lines, and differ from the %d of an unbroken run: bench-submit %s", seed, len(got), len(want), strings.Join(broken, " "))
			}
		}
	})
}

// The stored checkpoints were written by released builds, and never change.
func TestStoredCheckpointsStillResume(t *testing.T) {
	eachApp(t, func(t *testing.T, app topology.App, _ *topology.Topology) {
		flags := append(light(app), app.Name, "local", "--records", "3000", "--verify", "--json", "--parallelism", "2", "--set", "topology.fuse=none", "--checkpoint")
		current := filepath.Join("..", "engine", "checkpoint", "testdata", fmt.Sprintf("%s.%d.gz", app.Name, checkpoint.Format))
		if _, err := os.Stat(current); err != nil && *store {
			dir := t.TempDir()
			clitest.Run(t, append(flags, dir, "--rate", "1000", "--runtime", "0.4")...).Want(0, `"suspended":true`)
			storeFile(t, newest(dir), current)
		}
		for format := checkpoint.Format; format > 0; format-- {
			packed, err := os.ReadFile(filepath.Join(filepath.Dir(current), fmt.Sprintf("%s.%d.gz", app.Name, format)))
			if err != nil {
				t.Fatal(err, "; add it with -store")
			}
			unpacked, err := gzip.NewReader(bytes.NewReader(packed))
			if err != nil {
				t.Fatal(err)
			}
			content, _ := io.ReadAll(unpacked)
			dir := filepath.Dir(clitest.File(t, "checkpoint-0000000001", string(content)))
			if result := clitest.Run(t, append(flags, dir)...).Want(0, `"verified":true`).Result(); result.Recovery.ResumedAt == 0 {
				t.Errorf("format %d: the run started afresh", format)
			}
		}
	})
}

func storeFile(t *testing.T, from, to string) {
	content, err := os.ReadFile(from)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content)
	if w.Close(); err != nil || os.WriteFile(to, packed.Bytes(), 0o666) != nil {
		t.Fatal("the checkpoint could not be stored:", err)
	}
}
