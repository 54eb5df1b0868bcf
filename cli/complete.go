package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

// addCompletion has the shells' scripts offer what the parts declare. The
// scripts ask the command each time, so they know a user's own parts too.
func addCompletion(root *cobra.Command) {
	flags := map[string]cobra.CompletionFunc{
		"engine": partsOf(&engine.Engines), "engines": partsOf(&engine.Engines), "sink": partsOf(&sink.Classes),
		"set": completeSetting, "vary": completeSetting,
	}
	for _, cmd := range append(root.Commands(), root) {
		for name, complete := range flags {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // the command lacks that flag
		}
		if strings.Contains(cmd.Use, "<app>") {
			cmd.ValidArgsFunction = completeApp
		}
	}
}

func partsOf(registry *config.Registry) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		listed := typed[:strings.LastIndexByte(typed, ',')+1]
		return offer(registry.Parts(), listed, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// offer returns the parts' names, each after before, that start as typed does.
func offer(parts []config.Part, before, typed string) (offered []cobra.Completion) {
	for _, part := range parts {
		if strings.HasPrefix(before+part.Name, typed) {
			offered = append(offered, cobra.CompletionWithDesc(before+part.Name, report.PlainText(part.Summary)))
		}
	}
	return slices.Compact(offered)
}

func completeApp(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var parts []config.Part
	switch {
	case len(args) == 1 && !cmd.HasParent():
		parts = []config.Part{{Name: "local", Summary: "on this machine"}, {Name: "remote", Summary: "on a running cluster"}}
	case len(args) == 0 && cmd.Name() == "describe":
		for _, kind := range kinds {
			parts = append(parts, kind.parts()...)
		}
	case len(args) == 0 || strings.Contains(cmd.Use, "<app>..."):
		parts = appParts()
	}
	offered := offer(parts, "", typed)
	if len(offered) == 0 && len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault // the name of a topology file
	}
	return offered, cobra.ShellCompDirectiveNoFileComp
}

// completeSetting offers the keys that the application would accept, and after one the values that it may have.
func completeSetting(cmd *cobra.Command, args []string, typed string) (offered []cobra.Completion, _ cobra.ShellCompDirective) {
	known := knownSettings(cmd, args)
	if key, _, complete := strings.Cut(typed, "="); complete {
		var values []config.Part
		for _, choice := range known[key].Choices {
			values = append(values, config.Part{Name: choice})
		}
		return offer(values, key+"=", typed), cobra.ShellCompDirectiveNoFileComp
	}
	var keys []config.Part
	for _, key := range slices.Sorted(maps.Keys(known)) {
		keys = append(keys, config.Part{Name: key + "=", Summary: known[key].Summary})
	}
	return offer(keys, "", typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// knownSettings wires the last application that is named, under the settings typed so far.
func knownSettings(cmd *cobra.Command, args []string) map[string]config.Declaration {
	set, _ := cmd.Flags().GetStringArray("set")
	cfg, _ := config.Load("", set...) // only a file can fail
	for _, arg := range slices.Backward(args) {
		if app, err := topology.Find(arg); err == nil {
			_, _ = bench.Prepare(bench.Job{App: app, Config: cfg, Engine: "go"}) // a line that is half typed may well have faults
			break
		}
	}
	return cfg.Known()
}
