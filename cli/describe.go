package cli

import (
	"cmp"
	"errors"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/profile"
	"github.com/millrace-bench/millrace/report"
)

func describeCommand() *cobra.Command {
	var f jobFlags
	var dot, profiled bool
	cmd := &cobra.Command{
		Use:     "describe <app>",
		Short:   "Show an application's graph, plan and settings, and measure its bolts if asked",
		Example: "  bench-submit describe word-count --parallelism 2\n  bench-submit describe trending-topics --dot | dot -Tsvg > graph.svg\n  bench-submit describe voipstream --profile",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if profiled {
				f.job.Records = cmp.Or(f.job.Records, profiledRecords)
			} else if f.job.Records > 0 {
				return errors.New("--records says how much to profile, want --profile with it")
			}
			trial, err := f.prepare(cmd, args[0])
			if err != nil {
				return err
			}
			if profiled {
				return describeProfile(cmd, trial)
			}
			render := report.Description
			if dot {
				render = report.Dot
			}
			_, err = io.WriteString(cmd.OutOrStdout(), render(trial.Plan))
			return failed(err)
		},
	}
	f.addSettings(cmd)
	f.addGraph(cmd)
	cmd.Flags().BoolVar(&dot, "dot", false, "print the graph and its stages for Graphviz")
	cmd.Flags().BoolVar(&profiled, "profile", false, "run 200,000 records, or --records, and show each bolt's selectivity, tuple size, state and cost")
	f.addRecords(cmd)
	cmd.MarkFlagsMutuallyExclusive("dot", "profile")
	return cmd
}

const profiledRecords = 200_000

func describeProfile(cmd *cobra.Command, trial *bench.Trial) error {
	if err := profile.Check(trial); err != nil {
		return err
	}
	defer runtime.KeepAlive(ballast(runBallast))
	measured, err := profile.Measure(cmd.Context(), trial)
	if err == nil {
		_, err = io.WriteString(cmd.OutOrStdout(), report.Description(trial.Plan)+"\n"+report.Profile(measured))
	}
	return failed(err)
}
