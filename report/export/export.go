// Package export renders a folder of results for other programs: a
// spreadsheet, a Markdown page and benchstat. A figure that was not measured is
// left out, and so are all those of a cell that is wrong.
package export

import (
	"errors"
	"path/filepath"

	"github.com/millrace-bench/millrace/bench/results"
)

// Save writes results.csv, results.md and results.bench into dir, and faults.csv if the experiment has faults.
func Save(dir string, f *results.Folder) (err error) {
	if len(f.Experiment.Method.Faults) > 0 {
		err = results.WriteFile(filepath.Join(dir, "faults.csv"), []byte(FaultsCSV(f)))
	}
	return errors.Join(err,
		results.WriteFile(filepath.Join(dir, "results.csv"), []byte(CSV(f))),
		results.WriteFile(filepath.Join(dir, "results.md"), []byte(Markdown(f))),
		results.WriteFile(filepath.Join(dir, "results.bench"), []byte(Benchstat(f))),
	)
}
