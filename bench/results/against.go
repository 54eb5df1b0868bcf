package results

import (
	"fmt"
	"slices"
)

// Change is how a cell stands to the same cell of an earlier experiment.
type Change struct {
	Old, New   *Cell
	Difference *Difference // in throughput; nil if the new cell has none
	// Regressed says that the cell has lost its figure, or is slower beyond both the noise and the tolerance.
	Regressed bool
}

// OtherGuarantee reports whether the two cells differ in their guarantee, which may be the cause of a difference.
func (c Change) OtherGuarantee() bool {
	return c.New.Guarantee != "" && c.New.Guarantee != c.Old.Guarantee
}

// Judges returns an error unless f can show a regression in an experiment that is yet to run.
func (f *Folder) Judges(next Experiment) error {
	was, now := f.Experiment.Method, next.Method
	if f.Experiment.Format == 0 {
		return f.Damaged[0]
	}
	if was.Measure != now.Measure || was.SLOMs != now.SLOMs || was.Range != now.Range || was.NoReplay != now.NoReplay || !slices.Equal(was.Inputs, now.Inputs) {
		return fmt.Errorf("it has another measure, bound, range or input; it was made by: %s", f.Experiment.Command)
	}
	shared := 0
	for _, key := range next.Cells {
		old := f.Cell(key)
		if old == nil || old.Status != OK {
			continue
		}
		if shared++; min(len(old.Runs), now.Repeats) < FewestToDiffer {
			return fmt.Errorf("%s has %d runs there and would have %d here, want %d on each side to tell a difference from noise", key, len(old.Runs), now.Repeats, FewestToDiffer)
		}
	}
	if shared == 0 {
		return fmt.Errorf("it has a figure for none of these cells; it was made by: %s", f.Experiment.Command)
	}
	return nil
}

// Against compares the cells that have a figure in old. The tolerance is a share of that figure.
func (f *Folder) Against(old *Folder, tolerance float64) (changes []Change) {
	for _, c := range f.Cells {
		if before := old.Cell(c.Key); before != nil && before.Status == OK {
			d := c.Throughput.Against(before.Throughput)
			changes = append(changes, Change{Old: before, New: c, Difference: d, Regressed: d == nil || d.Real && d.Ratio < 1-tolerance})
		}
	}
	return changes
}
