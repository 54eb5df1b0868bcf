package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

func generateCommand() *cobra.Command {
	var f jobFlags
	var name string
	cmd := &cobra.Command{
		Use:     "generate <app>",
		Short:   "Write generated input to standard output, in the form that the parser reads",
		Example: "  bench-submit generate spike-detection --records 1e6 > sensors.dat\n  bench-submit generate wc --records 5 --set wc.generator.seed=7",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.job.Options.Generate = true
			trial, err := f.prepare(cmd, args[0])
			if err != nil {
				return err
			}
			spout, err := pickSpout(trial.Plan.Topology, name)
			if err != nil {
				return err
			}
			return failed(generate(cmd.Context(), cmd.OutOrStdout(), trial.Plan, spout, trial.Records))
		},
	}
	f.addSettings(cmd)
	f.addRecords(cmd)
	cmd.Flags().StringVar(&name, "spout", "", "the `NAME` of the spout whose input to write, if there are several")
	return cmd
}

func pickSpout(t *topology.Topology, name string) (*topology.Node, error) {
	spouts := t.With(topology.SpoutRole)
	var names []string
	for _, spout := range spouts {
		if names = append(names, spout.Name); name == "" && len(spouts) > 1 || name != "" && name != spout.Name && name != spout.Key {
			continue
		}
		if spout.Spout.Format == nil {
			return nil, fmt.Errorf("the parser of %s can read its format, but not write it", spout.Name)
		}
		return spout, nil
	}
	return nil, fmt.Errorf("--spout is %q, want one of %q", name, names)
}

func generate(ctx context.Context, w io.Writer, plan *engine.Plan, spout *topology.Node, records int64) (err error) {
	sources, err := spout.Spout.Open(topology.Env{Context: ctx, BatchSize: plan.BatchSize, Now: func() int64 { return 0 }})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sources[0].Close()) }()
	if records == 0 {
		records = math.MaxInt64
	}
	var text []byte
	for records > 0 && err == nil {
		var batch topology.Batch
		if batch, err = sources[0].Read(int(min(records, int64(plan.BatchSize)))); err != nil {
			break
		}
		text, records = text[:0], records-int64(batch.Len())
		for i := range batch.Len() {
			text = append(spout.Spout.Format(text, batch, i), '\n')
		}
		_, err = w.Write(text)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
