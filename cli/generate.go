package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

type generateFlags struct {
	runFlags
	spout, sink string
	console     bool // the lines go to standard output
}

func generateCommand() *cobra.Command {
	var f generateFlags
	cmd := &cobra.Command{
		Use:   "generate <app>",
		Short: "Write generated input to standard output or any sink, in the form that the parser reads",
		Example: `  bench-submit generate spike-detection --records 1e6 > sensors.dat
  bench-submit generate wc --records 5 --set wc.generator.seed=7
  bench-submit generate wc --rate 5e4 --runtime 60 --sink KafkaSink --set wc.kafka.sink.topic=sentences`,
		Args: cobra.ExactArgs(1),
		RunE: f.generate,
	}
	f.addSettings(cmd)
	f.addRecords(cmd)
	flags := cmd.Flags()
	flags.Var(number(&f.runtime, 0.001, 1e9), "runtime", "end after `SECONDS`")
	flags.Var(number(&f.job.Rate, 0.001, 1e12), "rate", "write `N` records a second")
	flags.StringVar(&f.spout, "spout", "", "the `NAME` of the spout whose input to write, if there are several")
	flags.StringVar(&f.sink, "sink", "", "the `CLASS` of sink to feed, set up by the application's sink settings")
	return cmd
}

// generate runs a topology of its own on the embedded engine: one of the application's generators, and a sink.
func (f *generateFlags) generate(cmd *cobra.Command, args []string) error {
	app, err := topology.Find(args[0])
	if err != nil {
		return err
	}
	f.job.App, f.job.Options.Generate = app, true
	f.job.App.Wire = func(t *topology.Topology) {
		spout, err := pickSpout(topology.Build(app, t.Config.Config(), t.Options), f.spout)
		if err != nil {
			t.Config.Fail(err)
		}
		f.console = sink.Feed(linesOf(t, spout), f.sink)
	}
	f.job.Runtime, f.job.Warmup = duration(f.runtime), new(time.Duration)
	trial, err := f.prepareJob(cmd)
	if err != nil {
		return err
	}
	result, err := f.execute(cmd, trial)
	if result != nil && !f.console {
		_, printErr := fmt.Fprint(cmd.OutOrStdout(), report.Summary(result))
		err = errors.Join(err, printErr)
	}
	return failed(err)
}

func pickSpout(t *topology.Topology, name string) (topology.SpoutPlugin, error) {
	spouts := t.With(topology.SpoutRole)
	var names []string
	for _, spout := range spouts {
		if names = append(names, spout.Name); name == "" && len(spouts) > 1 || name != "" && name != spout.Name && name != spout.Key {
			continue
		}
		if spout.Spout.Format == nil {
			return spout.Spout, fmt.Errorf("the parser of %s can read its format, but not write it", spout.Name)
		}
		return spout.Spout, nil
	}
	return topology.SpoutPlugin{}, fmt.Errorf("--spout is %q, want one of %q", name, names)
}

// linesOf adds a spout that emits the records of a generator's spout as lines.
func linesOf(t *topology.Topology, records topology.SpoutPlugin) *topology.Stream[sink.Line] {
	layout, _ := topology.LayoutOf[sink.Line]()
	return topology.AddSpout[sink.Line](t, &topology.Node{Name: "generator", Tasks: 1, Spout: topology.SpoutPlugin{
		Endless: records.Endless,
		Open: func(env topology.Env) ([]topology.Source, error) {
			sources, err := records.Open(env)
			if err != nil {
				return nil, err
			}
			return []topology.Source{&lineSource{Source: sources[0], format: records.Format, layout: layout, order: topology.FirstOrder(0, 0)}}, nil
		},
	}})
}

type lineSource struct {
	topology.Source
	format func(line []byte, records topology.Batch, i int) []byte
	layout *topology.Layout
	order  uint64 // of the next line, which is the first spout's whichever made its record
	text   []byte
	ends   []int
	lines  []sink.Line
}

func (s *lineSource) Read(limit int) (topology.Batch, error) {
	records, err := s.Source.Read(limit)
	s.text, s.ends, s.lines = s.text[:0], s.ends[:0], s.lines[:0]
	for i := range records.Len() {
		s.text = s.format(s.text, records, i)
		s.ends = append(s.ends, len(s.text))
		records.Stamps[i].Order = s.order
		s.order++
	}
	text, start := string(s.text), 0 // a copy, since the lines may wait in a queue
	for _, end := range s.ends {
		s.lines, start = append(s.lines, sink.Line{Text: text[start:end]}), end
	}
	return topology.BatchOf(s.layout, s.lines, records.Stamps), err
}
