package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/report"
)

func describeCommand() *cobra.Command {
	var f jobFlags
	var dot bool
	cmd := &cobra.Command{
		Use:     "describe <app>",
		Short:   "Show an application's graph, plan and settings, without running it",
		Example: "  bench-submit describe word-count --parallelism 2\n  bench-submit describe trending-topics --dot | dot -Tsvg > graph.svg",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trial, err := f.prepare(cmd, args[0])
			if err != nil {
				return err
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
	return cmd
}
