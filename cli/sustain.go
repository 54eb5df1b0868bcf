package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/bench/sustain"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/topology"
)

type sustainFlags struct {
	experimentFlags
	engine, cluster string
	parallelism     int
	json            bool
	terms           sustain.Terms
}

func sustainCommand() *cobra.Command {
	var f sustainFlags
	cmd := &cobra.Command{
		Use:   "sustain <app>",
		Short: "Find the highest input rate that an engine holds, or its rating",
		Long: `Verifies the application on the engine, and then searches for the highest rate at
which no backlog grows and p99 stays under --slo. A run three times as long
confirms it. Each rate is tried in a fresh process.

An application with a rating of its own, such as linear-road, gets that instead:
the largest size at which a run in real time is right and no result is late.`,
		Example: "  bench-submit sustain word-count --slo 50ms\n  bench-submit sustain spike-detection --engine flink --parallelism 2 --out sustained\n  bench-submit sustain linear-road --peak --at 100",
		Args:    cobra.ExactArgs(1),
		RunE:    f.sustain,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.engine, "engine", "go", "the `ENGINE`; see bench-submit list")
	flags.StringVar(&f.cluster, "cluster", "", "the `ADDRESS` of a running cluster to use")
	flags.Var(number(&f.parallelism, 1, topology.MaxThreads), "parallelism", "`N` threads for every bolt and sink")
	f.add(cmd, 1, "")
	f.addRating(flags)
	flags.BoolVar(&f.json, "json", false, "print the rating, or the search with the median rate, as one JSON object")
	return cmd
}

func (f *sustainFlags) sustain(cmd *cobra.Command, args []string) error {
	app, err := topology.Find(args[0])
	if err != nil {
		return err
	}
	if rated, err := wantsRating(cmd, app); err != nil {
		return err
	} else if rated {
		return f.rate(cmd, app)
	}
	s := &f.spec
	s.Measure, s.Apps, s.Engines, s.Parallelism = results.Sustain, args, []string{f.engine}, []int{f.parallelism}
	if f.cluster != "" {
		s.Clusters = map[string]string{f.engine: f.cluster}
	}
	e, err := f.design(cmd)
	if err != nil {
		return err
	}
	folder, err := f.run(cmd, e)
	if err != nil {
		return err
	}
	switch cell := folder.Cells[0]; {
	case cell.Status != results.OK:
	case f.json:
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(cell.Typical())
	default:
		_, err = io.WriteString(cmd.OutOrStdout(), report.Sustained(cell))
	}
	return failed(errors.Join(flaws(folder), err))
}
