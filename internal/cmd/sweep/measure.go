package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/bench"
)

// patience is how long a run may take beyond its own length. The first on Flink or Storm fetches jars.
const patience = 5 * time.Minute

// workshop is where one application is measured. Its inputs are made when first needed.
type workshop struct {
	options
	app    app
	ctx    context.Context
	folder string
	first  *bench.Result // of the base, by which inputs are sized

	made     []madeFile
	joined   string
	inKafka  []string // the flags that read the topics
	cleanUps []func() error
}

// measure adds an application's cells to the sheet. The variations take turns,
// so that a machine whose speed drifts treats all alike.
func (o options) measure(ctx context.Context, a app, s *sheet, log io.Writer) (err error) {
	w := &workshop{options: o, app: a, ctx: ctx}
	if w.folder, err = os.MkdirTemp("", "millrace-sweep-"); err != nil {
		return err
	}
	defer func() {
		for _, cleanUp := range w.cleanUps {
			err = errors.Join(err, cleanUp())
		}
		err = errors.Join(err, os.RemoveAll(w.folder))
	}()
	variations := narrow(variationsOf(a), o.dimensions)
	cells := make([]cell, len(variations))
	for round := range o.runs {
		for i, v := range variations {
			c := &cells[i]
			if c.Failed+c.Skipped != "" || round > 0 && (v.length == long || v.length == soak) {
				continue
			}
			c.App, c.Variation, c.Against = a.name, v.name, cmp.Or(v.against, base)
			fmt.Fprintf(log, "%s: %s, run %d\n", a.name, v.name, round+1)
			c.add(w.run(v))
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	if s.Cells = append(s.Cells, cells...); w.first != nil {
		s.Machine, s.Version = w.first.Machine, w.first.Version
	}
	return nil
}

func (w *workshop) run(v variation) (r run, err error) {
	args := slices.Concat([]string{w.app.name, "local", "--json"}, v.flags)
	var moved int64 // bytes read or written
	if v.input != nil {
		var flags []string
		if flags, moved, err = v.input(w); err != nil {
			return r, err
		}
		args = append(args, flags...)
	}
	results := filepath.Join(w.folder, "results")
	if v.writes {
		args = append(args, w.app.set("sink.path="+filepath.Join(results, "%(componentid)"))...)
		defer os.RemoveAll(results)
	}
	limits, runtime := w.limits(v)
	var stdout bytes.Buffer
	var watch func(pid int)
	if v.length == soak {
		watch = func(pid int) { r.Memory = watchMemory(pid, runtime) }
	}
	began := time.Now()
	if err := w.call(append(args, limits...), runtime, &stdout, watch); err != nil {
		return r, err
	}
	r.WallSeconds = time.Since(began).Seconds()
	var result bench.Result
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		return r, fmt.Errorf("reading the result: %w", err)
	}
	if result.Rejected > 0 || result.Throughput == 0 {
		return r, fmt.Errorf("%d lines were unreadable, and the throughput was %v", result.Rejected, result.Throughput)
	}
	if v.name == base && w.first == nil {
		w.first = &result
	}
	if v.writes {
		moved = sizeOf(results)
	}
	r.Throughput, r.MBPerSecond, r.PeakBytes = result.Throughput, float64(moved)/1e6/result.Seconds, result.PeakRSSBytes
	r.LeastShare = leastShare(result.Components)
	return r, nil
}

// limits returns the flags that end a run, and about how long it is. A made input is read to its end.
func (w *workshop) limits(v variation) (flags []string, runtime time.Duration) {
	runtime, warmup := w.time, w.time/10
	switch {
	case v.input != nil:
		return nil, runtime
	case v.length == tiny:
		return []string{"--records", "1000"}, 0
	case v.length == soak:
		runtime = w.memoryTime
	case v.length == long:
		runtime *= 5
	}
	if v.dimension == "engine" { // a JVM compiles for the first ten seconds or so
		warmup = runtime * 2 / 3
	}
	return []string{"--runtime", fmt.Sprint(runtime.Seconds()), "--warmup", fmt.Sprint(warmup.Seconds())}, runtime
}

// call runs bench-submit, and meanwhile watch, if there is one.
func (w *workshop) call(args []string, runtime time.Duration, stdout io.Writer, watch func(pid int)) error {
	ctx, cancel := context.WithTimeout(w.ctx, runtime+patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, w.submit, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &stderr, 20*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it takes its JVM down
	if err := cmd.Start(); err != nil {
		return err
	}
	if watch != nil {
		watch(cmd.Process.Pid)
	}
	if err := cmd.Wait(); err != nil {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		cause := max(slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "bench-submit: ") }), 0)
		return fmt.Errorf("%w: %s (%s %s)", err, lines[cause], w.submit, strings.Join(args, " "))
	}
	return nil
}

// leastShare takes the busiest component that has several tasks, and returns the share of its tuples that its idlest task had.
func leastShare(components []bench.Component) (share float64) {
	busiest := -1.0
	for _, c := range components {
		if len(c.Tasks) > 1 && c.Received > 0 && c.BusySeconds > busiest {
			busiest, share = c.BusySeconds, float64(slices.Min(c.Tasks))/float64(c.Received)
		}
	}
	return share
}

func sizeOf(folder string) (bytes int64) {
	entries, _ := os.ReadDir(folder) // none, if nothing was written
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}
