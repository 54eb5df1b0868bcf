package linearroad

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// history returns what a vehicle spent on one day and expressway.
type history func(vid, day, xway int32) int64

func tellExpenditure(spent history) func(*Query, *struct{}, *topology.Out[Expenditure]) {
	return func(q *Query, _ *struct{}, out *topology.Out[Expenditure]) {
		out.Emit(Expenditure{Time: q.Time, QID: q.QID, Expenditure: spent(q.VID, q.Day, q.XWay)})
		out.Drop()
	}
}

func historyOf(t *topology.Topology) history {
	path := historyPath.Get(t.Config)
	if path == "" {
		t.Note("the history of tolls is made up; %s names a file", historyPath.Key(t.Config))
		return madeUp
	}
	var file historyFile
	switch err := spout.EachLine(path, file.addLine(path)); {
	case err != nil:
		historyPath.Fail(t.Config, "which does not load: %w", err)
	case file.bad > 0 && len(file.rows) == 0:
		historyPath.Fail(t.Config, "in which no line can be read: %s", file.examples[0])
	case len(file.rows) == 0:
		historyPath.Fail(t.Config, "which is empty, want lines of vid,day,xway,tolls")
	case file.bad > 0:
		t.Note("unreadable lines of the history: %d\n    %s", file.bad, strings.Join(file.examples, "\n    "))
	}
	slices.SortFunc(file.rows, compareRows)
	return file.rows.spent
}

const historyDays = 69

func madeUp(vid, day, xway int32) int64 {
	if day < 1 || day > historyDays || xway < 0 {
		return 0
	}
	return (int64(vid)*7919 + int64(day)*104729 + int64(xway)*1299709) % 1000003 % 100
}

// row is a line of the file. An expressway has some ten million, so they are kept in a sorted list and not a map.
type (
	row  [4]int32
	rows []row
)

var historyColumns = []string{"vid", "day", "xway", "tolls"}

// compareRows ignores the tolls.
func compareRows(a, b row) int { return slices.Compare(a[:3], b[:3]) }

func (r rows) spent(vid, day, xway int32) (sum int64) {
	key := row{vid, day, xway}
	for i, _ := slices.BinarySearchFunc(r, key, compareRows); i < len(r) && compareRows(r[i], key) == 0; i++ {
		sum += int64(r[i][3])
	}
	return sum
}

// historyFile is a file that is being read.
type historyFile struct {
	rows     rows
	started  bool
	bad      int
	examples []string // the first few bad lines
}

func (f *historyFile) addLine(path string) func(line string, number int) error {
	return func(line string, number int) error {
		r, err := parseRow(line)
		switch {
		case err == nil:
			f.rows = append(f.rows, r)
		case f.started || strings.ContainsAny(line, "0123456789"): // otherwise it is a header
			if f.bad++; f.bad <= 3 {
				f.examples = append(f.examples, fmt.Sprintf("%s:%d: %v", path, number, err))
			}
		}
		f.started = true
		return nil
	}
}

func parseRow(line string) (r row, err error) {
	if err := parser.Integers(line, historyColumns, r[:]); err != nil {
		return r, err
	}
	for i, value := range r {
		if value < 0 {
			return r, fmt.Errorf("%s is %d, want 0 or more", historyColumns[i], value)
		}
	}
	return r, nil
}
