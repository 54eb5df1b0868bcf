// Package checkpoint keeps a run's checkpoints in a folder.
//
// A checkpoint is one file, which holds the run's [Identity] and a snapshot of
// each task (package engine/task). It is written whole or not at all, and the
// one before it is kept too. One run at a time has the [Folder].
package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/google/renameio/v2"
)

// Folder is a folder of checkpoints.
type Folder struct {
	// Latest is the snapshots, by task, of the newest good checkpoint that was there at Open. It is nil if there was none.
	Latest [][]byte
	// Damaged names the newer ones that were passed over.
	Damaged []error

	lock *os.File // the folder itself
	id   Identity
	good int // the number of the newest good checkpoint, or 0
	next int
}

var (
	finished   = regexp.MustCompile(`^checkpoint-(\d{10})$`)
	unfinished = regexp.MustCompile(`^\.checkpoint-\d{10,}$`)
)

// Open takes a folder for a run, and makes it if need be. It changes nothing in one that it refuses.
func Open(dir string, id Identity) (f *Folder, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f = &Folder{id: id}
	if f.lock, err = os.Open(dir); err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another run is using %s", dir)
	} else if err == nil {
		err = f.Load()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Load sets Latest and Damaged anew.
func (f *Folder) Load() error {
	entries, err := os.ReadDir(f.lock.Name())
	if err != nil {
		return err
	}
	f.Latest, f.Damaged, f.good = nil, nil, 0
	for _, entry := range slices.Backward(entries) {
		number, ok := numberOf(entry.Name())
		if !ok {
			continue
		}
		f.next = max(f.next, number)
		data, err := os.ReadFile(f.path(number))
		if err != nil {
			return err
		}
		id, tasks, err := decode(data)
		if errors.Is(err, errDamaged) {
			f.Damaged = append(f.Damaged, fmt.Errorf("%s is torn or damaged", f.path(number)))
			continue
		} else if err == nil {
			err = id.admits(f.id)
		}
		if err != nil {
			return fmt.Errorf("this run cannot go on from %s:\n%w\nname another folder to start afresh", f.path(number), err)
		}
		f.Latest, f.good = tasks, number
		return nil
	}
	if f.Damaged != nil {
		return errors.Join(append(f.Damaged, errors.New("no checkpoint before it is left; name another folder to start afresh"))...)
	}
	return nil
}

func numberOf(name string) (number int, ok bool) {
	match := finished.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, _ = strconv.Atoi(match[1])
	return number, true
}

func (f *Folder) path(number int) string {
	return filepath.Join(f.lock.Name(), fmt.Sprintf("checkpoint-%010d", number))
}

// Write adds a checkpoint. Only once that is durable does it remove any, and then all but the good one before it.
func (f *Folder) Write(tasks [][]byte) error {
	f.next++
	file, err := renameio.NewPendingFile(f.path(f.next), renameio.WithTempDir(f.lock.Name()), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // the next Write tries again
	if err := encode(file, f.id, tasks); err != nil {
		return err
	}
	if err := errors.Join(file.CloseAtomicallyReplace(), f.lock.Sync()); err != nil {
		return err
	}
	entries, _ := os.ReadDir(f.lock.Name()) // what stays now goes next time
	for _, entry := range entries {
		if number, ok := numberOf(entry.Name()); ok && number != f.good && number != f.next || unfinished.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(f.lock.Name(), entry.Name()))
		}
	}
	f.good = f.next
	return nil
}

// Close lets another run have the folder.
func (f *Folder) Close() error { return f.lock.Close() }
