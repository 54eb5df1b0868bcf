// Sweep times every application with one thing varied at a time, to find where
// the suite itself is slow. It is what make bench runs.
//
// A [variation] changes one thing about a base run: the application's generator,
// the null sink, parallelism 1 and the embedded engine. A [cell] is one
// application under one variation, as the real command's --json reports it. A
// [target] is a bar that an application's cells must clear.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

func main() {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	if command().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

type options struct {
	submit, services   string // the commands
	apps, dimensions   []string
	time, memoryTime   time.Duration
	runs               int
	save, show, before string
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Time every application with one thing varied at a time",
		Long:  "Times every application with one thing varied at a time, and prints the cells, worst first, and the targets.\nIt fails if a run does, but not if a target is missed.",
		Example: `  make bench ARGS="--save before.json"
  make bench ARGS="--apps wc,sd --vary parallelism,sink --time 1s --before before.json"
  make bench ARGS="--vary memory"`,
		Args: cobra.NoArgs, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.apps, "apps", nil, "the applications, by name or prefix (all sixteen)")
	flags.StringSliceVar(&o.dimensions, "vary", usualDimensions, "the dimensions; memory is one more, and takes hours")
	flags.DurationVar(&o.time, "time", 3*time.Second, "the length of a run; that of a large input, or on Flink or Storm, is five times this")
	flags.IntVar(&o.runs, "runs", 3, "the runs whose median is a cell; the long ones are run once")
	flags.DurationVar(&o.memoryTime, "memory-time", soakTime, "the length of a run whose memory is watched")
	flags.StringVar(&o.save, "save", "", "keep the cells in `FILE`")
	flags.StringVar(&o.before, "before", "", "set the cells of `FILE` beside these")
	flags.StringVar(&o.show, "show", "", "run nothing, and print the cells of `FILE`")
	flags.StringVar(&o.submit, "submit", "bin/bench-submit", "the `COMMAND` to time")
	flags.StringVar(&o.services, "services", "bin/services", "the `COMMAND` that knows where Kafka is")
	return cmd
}

func (o options) run(ctx context.Context, stdout, log io.Writer) (err error) {
	var before, after sheet
	if o.before != "" {
		if before, err = loadSheet(o.before); err != nil {
			return err
		}
	}
	if o.show == "" {
		after, err = o.sweep(ctx, log)
	} else {
		after, err = loadSheet(o.show)
	}
	if len(after.Cells) > 0 {
		_, printErr := io.WriteString(stdout, render(before, after))
		err = errors.Join(err, printErr)
	}
	if slices.ContainsFunc(after.Cells, func(c cell) bool { return c.Failed != "" }) {
		err = errors.Join(err, errors.New("some runs failed; the table starts with them"))
	}
	return err
}

// sweep saves after each application, so that an interruption loses little.
func (o options) sweep(ctx context.Context, log io.Writer) (s sheet, err error) {
	chosen, err := chooseApps(o.apps)
	if err = errors.Join(err, o.check()); err != nil {
		return s, err
	}
	for _, a := range chosen {
		if err := o.measure(ctx, a, &s, log); err != nil {
			return s, err
		}
		if err := s.save(o.save); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (o options) check() (err error) {
	known := append(slices.Clone(usualDimensions), "memory")
	for _, dimension := range o.dimensions {
		if !slices.Contains(known, dimension) {
			err = errors.Join(err, fmt.Errorf("--vary has %q, want some of %q", dimension, known))
		}
	}
	if o.runs < 1 {
		err = errors.Join(err, fmt.Errorf("--runs is %d, want 1 or more", o.runs))
	}
	if shortest := min(o.time, o.memoryTime); shortest < 10*time.Millisecond {
		err = errors.Join(err, fmt.Errorf("--time or --memory-time is %v, want 10ms or more", shortest))
	}
	return err
}
