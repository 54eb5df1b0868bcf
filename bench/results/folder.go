package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/zeebo/xxh3"
)

const (
	experimentFile = "experiment.json"
	runsFolder     = "runs"
	faultsFolder   = "faults"
	largestFile    = 64 << 20
)

// ErrNone says that a folder holds no results.
var ErrNone = errors.New("holds no results")

// Folder is a folder of results, read.
type Folder struct {
	Experiment Experiment // its Format is 0 if its file is damaged or missing
	Cells      []*Cell
	Runs       []*Run  // all, failed and verifying ones too
	Damaged    []error // files that were skipped; each error names its file
}

// Read reads a folder. A damaged file is named in [Folder.Damaged] and skipped.
func Read(dir string) (*Folder, error) {
	paths, err := runFiles(dir)
	if err != nil {
		return nil, err
	}
	var damaged []error
	experiment, err := load[Experiment](filepath.Join(dir, experimentFile))
	if errors.Is(err, fs.ErrNotExist) && len(paths) == 0 {
		return nil, fmt.Errorf("%s %w, want the --out folder of compare or sustain: %w", dir, ErrNone, err)
	}
	if err != nil {
		experiment, damaged = &Experiment{}, append(damaged, err)
	}
	var runs []*Run
	seen := map[string]string{}
	for _, path := range paths {
		switch run, err := load[Run](path); {
		case err != nil:
			damaged = append(damaged, err)
		case seen[run.fileName()] != "":
			damaged = append(damaged, fmt.Errorf("%s holds the same run as %s", path, seen[run.fileName()]))
		default:
			runs, seen[run.fileName()] = append(runs, run), path
		}
	}
	f := NewFolder(*experiment, runs)
	f.Damaged = damaged
	return f, nil
}

func runFiles(dir string) (paths []string, err error) {
	for _, folder := range []string{runsFolder, faultsFolder} {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".json" && !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, filepath.Join(dir, folder, entry.Name()))
			}
		}
	}
	return paths, nil
}

// NewFolder derives the cells of runs that are in memory. A timed run that has
// no Error must have a Result and a Window.
func NewFolder(experiment Experiment, runs []*Run) *Folder {
	f := &Folder{Experiment: experiment, Runs: runs}
	cell := func(key Key) *Cell {
		if c := f.Cell(key); c != nil {
			return c
		}
		f.Cells = append(f.Cells, &Cell{Key: key})
		return f.Cells[len(f.Cells)-1]
	}
	for _, key := range experiment.Cells {
		cell(key)
	}
	for _, run := range runs {
		cell(run.Cell).add(run)
	}
	for _, c := range f.Cells {
		c.derive()
	}
	relate(f.Cells)
	return f
}

// Cell returns the cell with that key, or nil.
func (f *Folder) Cell(key Key) *Cell {
	for _, c := range f.Cells {
		if c.App == key.App && c.String() == key.String() {
			return c
		}
	}
	return nil
}

type stored[T any] interface {
	*T
	check() error
}

func load[T any, P stored[T]](path string) (*T, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestFile {
		return nil, fmt.Errorf("%s is damaged: it is over %d MiB", path, largestFile>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text = []byte(strings.TrimPrefix(string(text), "\uFEFF"))
	var head struct{ Format int }
	err = json.Unmarshal(text, &head)
	value := new(T)
	switch {
	case err != nil:
	case head.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this build reads up to %d", path, head.Format, Format)
	case head.Format < 1:
		err = errors.New("it states no format")
	default:
		if err = json.Unmarshal(text, value); err == nil {
			err = P(value).check()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}

func (e *Experiment) check() error {
	if len(e.Cells) == 0 {
		return errors.New("it lists no cells")
	}
	return nil
}

func (r *Run) check() error {
	switch {
	case r.Cell.App == "" || r.Cell.Engine == "" || r.Repeat < 0:
		return errors.New("it names no cell and repeat")
	case r.Graph != nil && !r.Graph.whole():
		return errors.New("its graph is broken")
	case r.Error != "":
		return nil
	case r.Result == nil:
		return errors.New("it has neither a result nor an error")
	case r.FaultTest:
		if r.Faults() == nil {
			return errors.New("it is a fault test with no findings")
		}
	case r.Repeat == Verifying && r.Result.Verified == nil:
		return errors.New("it is a verifying run with no verdict")
	case r.Repeat != Verifying && (r.Window == nil || r.Window.Seconds <= 0 || r.Rate() <= 0):
		return errors.New("it is a timed run with no figure")
	}
	return nil
}

// Save writes the experiment into a folder, which it makes if need be.
func (e *Experiment) Save(dir string) error {
	e.Format = Format
	return save(filepath.Join(dir, experimentFile), e)
}

// Save writes the run into a folder, in place of any earlier try at it.
func (r *Run) Save(dir string) error {
	r.Format = Format
	return save(filepath.Join(dir, r.fileName()), r)
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// fileName is within the experiment's folder, and safe whatever the cell is called. Its hash keeps similar names apart.
func (r *Run) fileName() string {
	name, folder := r.Cell.String(), runsFolder
	if r.FaultTest {
		folder = faultsFolder
	}
	plain := strings.Trim(notInNames.ReplaceAllString(name, "-"), "-")
	return fmt.Sprintf("%s/%.80s-%08x.%d.json", folder, plain, uint32(xxh3.HashString(name)), r.Repeat)
}

func save(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteFile(path, append(text, '\n'))
}

// WriteFile writes a file whole or not at all, and makes its folder if need be.
func WriteFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
