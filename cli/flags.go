package cli

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// jobFlags are the flags that say what to run. Each command adds those that it takes.
type jobFlags struct {
	config    string
	set       []string
	inputs    []string
	guarantee guaranteeFlag
	job       bench.Job
}

func (f *jobFlags) addSettings(cmd *cobra.Command) {
	f.job.Engine = "go"
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.config, "config", "", "a properties `FILE`, such as those of storm-applications and DSPBench")
	cmd.Flags().StringArrayVar(&f.set, "set", nil, "a setting, as `KEY=VALUE`; repeats, and wins over the file")
}

func (f *jobFlags) addGraph(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.job.Engine, "engine", "go", "the `ENGINE`; see bench-submit list")
	flags.Var(number(&f.job.Options.Parallelism, 1, topology.MaxThreads), "parallelism", "`N` threads for every bolt and sink, and for parsing files")
	flags.StringArrayVar(&f.inputs, "input", nil, "a file, folder, .gz or - to read, as `[SPOUT=]PATH`")
	f.guarantee.add(cmd)
	flags.BoolVar(&f.job.Options.Replay, "replay", false, "parse the input once, then loop over it from memory")
}

// guaranteeFlag stands for a setting, and so reaches every process that settings do.
type guaranteeFlag string

func (g *guaranteeFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(g), "guarantee", "", "the `PROMISE` for when a task dies: none, at-least-once or exactly-once")
}

// after returns the settings of --set, and then its own.
func (g guaranteeFlag) after(set []string) []string {
	if g == "" {
		return set
	}
	return append(slices.Clone(set), engine.GuaranteeSetting.Declaration().Keys[0].Name+"="+string(g))
}

func (f *jobFlags) addTarget(cmd *cobra.Command) {
	flags, target := cmd.Flags(), &f.job.Target
	addAddress(cmd, target)
	flags.StringVar(&target.Name, "topology-name", "", "the job's `NAME` on the cluster (the application's)")
	flags.StringVar(&target.Advertise, "advertise", "", "the `HOST[:PORT]` by which the cluster's hosts reach this one")
	flags.StringVar(&target.Worker, "worker", "", "a build of this command, as a `FILE`, for a cluster with another OS or processor")
}

func (f *jobFlags) addRecords(cmd *cobra.Command) {
	cmd.Flags().Var(number(&f.job.Records, 1, math.MaxInt64/2), "records", "end after `N` records")
}

// prepare wires and plans the application, and prints any warnings.
func (f *jobFlags) prepare(cmd *cobra.Command, app string) (trial *bench.Trial, err error) {
	if f.job.App, err = topology.Find(app); err != nil {
		return nil, err
	}
	return f.prepareJob(cmd)
}

// prepareJob is prepare for the application that the job already has.
func (f *jobFlags) prepareJob(cmd *cobra.Command) (trial *bench.Trial, err error) {
	if f.job.Options.Inputs, err = parseInputs(f.inputs); err != nil {
		return nil, err
	}
	if f.job.Config, err = config.Load(f.config, f.guarantee.after(f.set)...); err != nil {
		return nil, err
	}
	if trial, err = bench.Prepare(f.job); err != nil {
		return nil, err
	}
	for _, warning := range trial.Warnings {
		cmd.PrintErrln("warning:", warning)
	}
	return trial, nil
}

// parseInputs takes what stands before an = for a spout's name, unless the whole is a path that exists.
func parseInputs(flags []string) (map[string]string, error) {
	inputs := map[string]string{}
	for _, flag := range flags {
		name, path, named := strings.Cut(flag, "=")
		if _, err := os.Stat(flag); err == nil || !named || strings.Contains(name, "/") {
			name, path = "", flag
		}
		if path == "" {
			return nil, fmt.Errorf("--input is %q, want [SPOUT=]PATH", flag)
		}
		if inputs[name] != "" {
			return nil, fmt.Errorf("--input names both %s and %s for one spout, want one path; a folder can hold several files", inputs[name], path)
		}
		inputs[name] = path
	}
	return inputs, nil
}
