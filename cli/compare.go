package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench/experiment"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/topology"
)

type compareFlags struct {
	experimentFlags
	file, against  string
	vary, clusters []string
	tolerance      float64
}

func compareCommand() *cobra.Command {
	f := compareFlags{tolerance: 5}
	cmd := &cobra.Command{
		Use:   "compare [<app>...]",
		Short: "Verify and time applications on several engines, under equal conditions",
		Long: `Runs each application (all of them by default) on each engine, under every
combination of --parallelism and --vary. Each such cell is verified once, and
then timed over the same records as the others, each run in a fresh process.

Exit status: 0 done, 1 a run failed, was wrong or regressed, 2 bad usage or settings.`,
		Example: `  bench-submit compare word-count spike-detection --engines go,flink,storm --out results
  bench-submit compare wc --parallelism 1,2,4 --vary wc.generator.skew=0,1,2 --out skew
  bench-submit compare wc --engines go,flink --guarantee exactly-once --fault kill@10 --fault-rate 1e5 --fault-runtime 30
  bench-submit compare --experiment paper.yaml
  bench-submit compare wc --engines flink --out new --against old`,
		RunE: f.compare,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.file, "experiment", "", "a YAML, TOML or JSON `FILE` whose keys are apps and these flags; the command line wins")
	flags.StringSliceVar(&f.spec.Engines, "engines", []string{"go"}, "the `ENGINES`, parted by commas; the others are held against the first")
	flags.IntSliceVar(&f.spec.Parallelism, "parallelism", nil, "a `LIST` of thread counts for every bolt and sink")
	flags.StringArrayVar(&f.vary, "vary", nil, "a setting and the values to try, as `KEY=A,B`; repeats")
	flags.StringArrayVar(&f.clusters, "cluster", nil, "run an engine on a running cluster, as `ENGINE=ADDRESS`; repeats")
	f.add(cmd, 6, "results")
	flags.StringVar((*string)(&f.spec.Measure), "measure", string(results.Throughput), "the `FIGURE`: throughput, or sustain for the highest rate that is held")
	flags.BoolVar(&f.spec.Control, "control", true, "also run pass-through, which shows what each engine carries with no work to do")
	flags.BoolVar(&f.spec.Native, "native", false, "also run pass-through without the bridge, on Flink and Storm")
	flags.BoolVar(&f.spec.Baseline, "baseline", true, "also run each application on one embedded thread, for the ratio to it")
	flags.StringArrayVar(&f.spec.Faults, "fault", nil, "give each cell one more run with this fault, as `KIND@TIME`, and count the cost; repeats")
	flags.Var(number(&f.spec.FaultRate, 0.001, 1e12), "fault-rate", "offer that run `N` records a second")
	flags.Var(number(&f.spec.FaultSeconds, 0.001, longestPart), "fault-runtime", "and do so for `SECONDS`; it goes on until its backlog is worked off")
	flags.StringVar(&f.against, "against", "", "exit with 1 if a cell is really slower than in the results in `DIR`")
	flags.Var(number(&f.tolerance, 0, 100), "tolerance", "the `PERCENT` by which a cell may be slower, under --against")
	return cmd
}

func (f *compareFlags) compare(cmd *cobra.Command, args []string) error {
	f.spec.Apps = args
	if err := f.readFile(cmd); err != nil {
		return err
	}
	if err := f.readLists(); err != nil {
		return err
	}
	e, err := f.design(cmd)
	if err != nil {
		return err
	}
	old, err := f.earlier(e)
	if err != nil {
		return err
	}
	folder, err := f.run(cmd, e)
	if err != nil {
		return err
	}
	text, faults := report.Comparison(folder), flaws(folder)
	if old != nil {
		changes := folder.Against(old, f.tolerance/100)
		text += "\n" + report.Changes(f.against, changes)
		for _, change := range changes {
			if change.Regressed {
				faults = errors.Join(faults, fmt.Errorf("%s has regressed", change.New.Key))
			}
		}
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return failed(errors.Join(faults, err))
}

func (f *compareFlags) readLists() (err error) {
	fault := func(format string, args ...any) { err = errors.Join(err, fmt.Errorf(format, args...)) }
	if m := f.spec.Measure; m != results.Throughput && m != results.Sustain {
		fault("--measure is %q, want throughput or sustain", m)
	}
	for _, n := range f.spec.Parallelism {
		if n < 1 || n > topology.MaxThreads {
			fault("--parallelism has %d, want numbers from 1 to %d", n, topology.MaxThreads)
		}
	}
	for _, flag := range f.vary {
		key, list, _ := strings.Cut(flag, "=")
		axis := experiment.Axis{Key: strings.TrimSpace(key)}
		for value := range strings.SplitSeq(list, ",") {
			axis.Values = append(axis.Values, strings.TrimSpace(value))
		}
		if f.spec.Vary = append(f.spec.Vary, axis); axis.Key == "" || slices.Contains(axis.Values, "") {
			fault("--vary %s lacks a key or a value, want KEY=A,B", key)
		}
		if f.guarantee != "" && strings.EqualFold(axis.Key, engine.GuaranteeSetting.Declaration().Keys[0].Name) {
			fault("--vary names %s, which --guarantee sets too; want one or the other", axis.Key)
		}
	}
	f.spec.Clusters = map[string]string{}
	for _, flag := range f.clusters {
		name, address, _ := strings.Cut(flag, "=")
		f.spec.Clusters[name] = address
	}
	return err
}

// earlier reads the results of --against, and makes sure that they can judge e before it takes any time.
func (f *compareFlags) earlier(e *experiment.Experiment) (*results.Folder, error) {
	if f.against == "" {
		return nil, nil
	}
	old, err := results.Read(f.against)
	if err == nil {
		err = old.Judges(e.Record)
	}
	from, _ := os.Stat(f.against)
	if to, _ := os.Stat(f.out); err == nil && os.SameFile(from, to) {
		err = errors.New("it is --out too, want another folder for the new results")
	}
	if err != nil {
		return nil, fmt.Errorf("--against %s: %w", f.against, err)
	}
	for _, damage := range old.Damaged {
		e.Warnings = append(e.Warnings, damage.Error())
	}
	if was := old.Experiment; was.Machine != e.Record.Machine || was.Method.Cores != f.spec.Cores || was.Method.HeapMiB != f.spec.HeapMiB {
		e.Warnings = append(e.Warnings, f.against+" comes from another machine, Go version, number of cores or heap, which may be the cause of a difference")
	}
	for i, key := range e.Record.Cells {
		if was := old.Cell(key); was != nil && was.Status == results.OK && was.Guarantee != e.Guarantee(i) {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s has the guarantee %s in %s, and %s here", key, was.Guarantee, f.against, e.Guarantee(i)))
		}
	}
	return old, nil
}
