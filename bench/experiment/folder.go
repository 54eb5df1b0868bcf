package experiment

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/millrace-bench/millrace/bench/results"
)

// KeepIn has the experiment store its runs in dir. If that holds an earlier go
// at the same experiment, it goes on from there: runs that failed or whose files
// are damaged are made again, but none that was wrong or did not recover from a
// fault, which would be trying until it passes. anyBuild lets it do so with another build.
func (e *Experiment) KeepIn(dir string, anyBuild bool) error {
	e.dir = dir
	old, err := results.Read(dir)
	if errors.Is(err, results.ErrNone) {
		return e.Record.Save(dir)
	}
	if err != nil {
		return err
	}
	if old.Experiment.Format == 0 {
		return fmt.Errorf("%w\nso it is not known what the runs in %s measured; want another --out", old.Damaged[0], dir)
	}
	if differs := e.differsFrom(old.Experiment, anyBuild); differs != "" {
		return fmt.Errorf("%s holds an experiment %s; want another --out, or that folder removed\nit was made by: %s", dir, differs, old.Experiment.Command)
	}
	for _, damage := range old.Damaged {
		e.Warnings = append(e.Warnings, damage.Error())
	}
	e.runs = slices.DeleteFunc(old.Runs, func(r *results.Run) bool { return r.Error != "" && !r.IsWrong() && r.Faults() == nil })
	e.Record.Started = old.Experiment.Started
	return e.Record.Save(dir)
}

func (e *Experiment) differsFrom(old results.Experiment, anyBuild bool) string {
	was, now := old.Method, e.Record.Method
	was.Repeats = max(was.Repeats, now.Repeats) // more may be added
	switch {
	case !reflect.DeepEqual(old.Cells, e.Record.Cells):
		return "with other cells"
	case fmt.Sprint(was) != fmt.Sprint(now):
		return "with another method"
	case old.Machine != e.Record.Machine:
		return "from another machine"
	case old.SettingsDigest != e.Record.SettingsDigest:
		return "with other settings or input"
	case old.Build != e.Record.Build && !anyBuild:
		return "from another build, which --any-build would go on with"
	}
	return ""
}

// Folder returns the results so far.
func (e *Experiment) Folder() *results.Folder { return results.NewFolder(e.Record, e.runs) }
