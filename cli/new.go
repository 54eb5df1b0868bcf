package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/scaffold"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new " + strings.Join(scaffold.Kinds, "|") + " <name> [<dir>]",
		Short: "Write a Go module with a part of your own: an example, its test and a main",
		Long: `Writes a Go module whose binary is bench-submit with one more part, into <dir> or
else a folder called <name>. If that is such a module already, it adds the part.
It replaces no file.`,
		Example: "  bench-submit new parser MeterParser mybench\n  bench-submit new app meter-means mybench",
		Args:    cobra.RangeArgs(2, 3),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			switch len(args) {
			case 0:
				return slices.DeleteFunc(slices.Clone(scaffold.Kinds), func(kind string) bool { return !strings.HasPrefix(kind, typed) }), cobra.ShellCompDirectiveNoFileComp
			case 2:
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: writePart,
	}
}

func writePart(cmd *cobra.Command, args []string) error {
	part, err := scaffold.NewPart(args[0], args[1])
	if err != nil {
		return err
	}
	if owner := ownerOfName(cmd.Root(), part); owner != "" {
		return fmt.Errorf("the name %s is taken by %s, want another", part.Name, owner)
	}
	dir := filepath.Clean(args[len(args)-1])
	if err := part.Write(dir, bench.Version()); errors.Is(err, fs.ErrExist) {
		return failed(fmt.Errorf("%w, so nothing was written; want another name or folder", err))
	} else if err != nil {
		return failed(err)
	}
	steps := "go test ./parts\ngo build\n" + part.Commands()
	if dir != "." {
		steps = "cd " + shellescape.Quote(dir) + "\n" + steps
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote %s and its test. To try it:\n\n  %s\n",
		filepath.Join(dir, part.File()), strings.ReplaceAll(strings.TrimSpace(steps), "\n", "\n  "))
	return failed(err)
}

// ownerOfName says what would be found in the new part's place, if anything.
func ownerOfName(root *cobra.Command, part scaffold.Part) string {
	names := []string{part.Name}
	if part.Kind == "app" {
		names = append(names, part.Key)
		root.InitDefaultCompletionCmd()
		if slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return slices.Contains(names, c.Name()) }) {
			return "a command"
		}
	}
	for _, kind := range kinds {
		if !strings.HasPrefix(kind.name, part.Kind) {
			continue
		}
		for _, other := range kind.parts() {
			if slices.ContainsFunc(names, other.Answers) {
				return "the " + kind.singular() + " " + other.Name
			}
		}
	}
	return ""
}
