package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// kinds are the kinds of part, in the order of the list.
var kinds = []struct {
	name  string
	parts func() []config.Part
}{
	{"applications", appParts},
	{"engines", engine.Engines.Parts},
	{"spouts", spout.Classes.Parts},
	{"parsers", parser.Parsers.Parts},
	{"generators", generator.Generators.Parts},
	{"formatters", formatter.Formatters.Parts},
	{"sinks", sink.Classes.Parts},
}

func appParts() (parts []config.Part) {
	for _, app := range topology.Apps() {
		parts = append(parts, config.Part{Name: app.Name + " (" + app.Prefix + ")", Summary: app.Summary, Settings: app.Settings})
	}
	return parts
}

func listCommand() *cobra.Command {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.name)
	}
	return &cobra.Command{
		Use:       "list [" + strings.Join(names, "|") + "]",
		Short:     "List the applications, engines and plugins; for one kind, with their settings",
		Example:   "  bench-submit list\n  bench-submit list sinks",
		ValidArgs: names,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			var sections []string
			for _, kind := range kinds {
				if len(args) == 0 || slices.Contains(args, kind.name) {
					sections = append(sections, kind.name+"\n"+report.Parts(kind.parts(), len(args) > 0))
				}
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), strings.Join(sections, "\n"))
			return failed(err)
		},
	}
}
