package fault

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"slices"
)

// Damage is how the results that reached the sinks differ from the right ones.
type Damage struct {
	Expected   int64 `json:"expected"`
	Missing    int64 `json:"missing"`
	Repeated   int64 `json:"repeated"`   // right ones, for each time too many
	Unexpected int64 `json:"unexpected"` // those that a right run never gives
}

// shelves is how many files a ledger has. One of them at a time is in memory.
const shelves = 64

// ledger is a multiset of hashes on disk, 8 bytes each. Its files have no names, so no end of a run leaves them behind.
type ledger struct {
	files   []*os.File
	writers []*bufio.Writer // each keeps its first error for take
}

func newLedger() (*ledger, error) {
	l := new(ledger)
	for range shelves {
		file, err := os.CreateTemp("", "millrace-hashes-")
		if err == nil {
			l.files, l.writers = append(l.files, file), append(l.writers, bufio.NewWriterSize(file, 32<<10))
			err = os.Remove(file.Name())
		}
		if err != nil {
			l.close()
			return nil, err
		}
	}
	return l, nil
}

func (l *ledger) add(hash uint64) {
	w := l.writers[hash%shelves]
	_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), hash))
}

// take returns the hashes of one shelf, in order.
func (l *ledger) take(shelf int) ([]uint64, error) {
	file := l.files[shelf]
	if err := l.writers[shelf].Flush(); err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	hashes := make([]uint64, info.Size()/8)
	_, err = file.Seek(0, 0)
	err = errors.Join(err, binary.Read(file, binary.LittleEndian, hashes))
	slices.Sort(hashes)
	return hashes, err
}

func (l *ledger) close() {
	for _, file := range l.files {
		file.Close()
	}
}

// against compares the ledger with the right one.
func (l *ledger) against(right *ledger) (*Damage, error) {
	d := new(Damage)
	for shelf := range shelves {
		got, err := l.take(shelf)
		if err != nil {
			return nil, err
		}
		want, err := right.take(shelf)
		if err != nil {
			return nil, err
		}
		d.add(got, want)
	}
	return d, nil
}

// add compares two sorted lists.
func (d *Damage) add(got, want []uint64) {
	d.Expected += int64(len(want))
	matched := 0 // of want
	for _, hash := range got {
		for ; matched < len(want) && want[matched] < hash; matched++ {
			d.Missing++
		}
		switch {
		case matched < len(want) && want[matched] == hash:
			matched++
		case matched > 0 && want[matched-1] == hash:
			d.Repeated++
		default:
			d.Unexpected++
		}
	}
	d.Missing += int64(len(want) - matched)
}
