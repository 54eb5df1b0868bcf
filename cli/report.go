package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/report/page"
)

func reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report <dir>",
		Short: "Show a folder of results as a table, a page and plots",
		Long: `Prints the table of a folder that compare or sustain wrote, finished or not. Writes
report.html, a page that needs no network, and each of its plots as plots/*.svg.

Exit status: 0 done, 1 a file is damaged (the others are still reported), 2 bad usage.`,
		Example: "  bench-submit report results\n  bench-submit report results --out paper/figures",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := results.Read(args[0])
			if err != nil {
				return failed(err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), report.Comparison(folder))
			return failed(errors.Join(err, savePage(cmd, cmp.Or(out, args[0]), folder), errors.Join(folder.Damaged...)))
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` for the page and its plots (that of the results)")
	return cmd
}

func savePage(cmd *cobra.Command, dir string, folder *results.Folder) error {
	if err := page.Save(dir, folder); err != nil {
		return err
	}
	cmd.PrintErrf("wrote %s, and its plots in %s\n", filepath.Join(dir, page.File), filepath.Join(dir, page.PlotsFolder))
	return nil
}
