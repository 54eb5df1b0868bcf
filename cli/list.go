package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// kind is a kind of part.
type kind struct {
	name  string // in the plural
	parts func() []config.Part
}

// kinds are in the order of the list.
var kinds = []kind{
	{"applications", appParts},
	{"engines", engine.Engines.Parts},
	{"spouts", spout.Classes.Parts},
	{"parsers", parser.Parsers.Parts},
	{"generators", generator.Generators.Parts},
	{"bolts", flow.Bolts.Parts},
	{"formatters", formatter.Formatters.Parts},
	{"sinks", sink.Classes.Parts},
}

// appParts gives each application its prefix for an alias.
func appParts() (parts []config.Part) {
	for _, app := range topology.Apps() {
		parts = append(parts, config.Part{Name: app.Name, Aliases: []string{app.Prefix}, Summary: app.Summary, Settings: app.Settings})
	}
	return parts
}

func (k kind) singular() string { return strings.TrimSuffix(k.name, "s") }

// entries returns the kind's parts. Those that share a name, for several types of record, are one entry.
func (k kind) entries() []report.Entry {
	entries := []report.Entry{}
	for _, part := range slices.CompactFunc(k.parts(), func(a, b config.Part) bool { return a.Name == b.Name }) {
		entry, prefix := report.Entry{Name: part.Name, Aliases: part.Aliases, Summary: part.Summary}, "<prefix>."
		switch k.name {
		case "applications":
			entry.Prefix, entry.Aliases, prefix = part.Aliases[0], nil, part.Aliases[0]+"."
		case "bolts": // their keys stand in a topology file
			prefix = ""
		}
		entry.Settings = report.SettingsOf(part.Settings, prefix)
		entries = append(entries, entry)
	}
	return entries
}

func listCommand() *cobra.Command {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.name)
	}
	var asJSON bool
	cmd := &cobra.Command{
		Use:       "list [" + strings.Join(names, "|") + "]",
		Short:     "List the applications, engines and plugins; for one kind, with their settings",
		Example:   "  bench-submit list\n  bench-submit list sinks\n  bench-submit list --json",
		ValidArgs: names,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			var sections []string
			byKind := map[string][]report.Entry{}
			for _, kind := range kinds {
				if len(args) == 0 || slices.Contains(args, kind.name) {
					byKind[kind.name] = kind.entries()
					sections = append(sections, kind.name+"\n"+report.Parts(byKind[kind.name], len(args) > 0))
				}
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetEscapeHTML(false)
				return failed(encoder.Encode(byKind))
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), strings.Join(sections, "\n"))
			return failed(err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with each kind's parts and their settings")
	return cmd
}
