package sustain

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"
)

const (
	watchMemoryEvery = 200 * time.Millisecond
	// reserve is the part of the machine's memory, as one in so many, that a run must leave.
	reserve = 20
)

type outOfMemory struct{ error }

// watchMemory keeps held up to date, and returns an outOfMemory once that is
// over limit, unless limit is 0, or once the machine is down to its reserve.
// It sees only Linux's processes. Otherwise it returns nil when ctx ends.
func watchMemory(ctx context.Context, limit int64, held *atomic.Int64) error {
	// If memory goes faster than this looks, the kernel is to end this run and nothing else.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	proc, err := procfs.NewDefaultFS()
	for ; err == nil && ctx.Err() == nil; time.Sleep(watchMemoryEvery) {
		held.Store(heldBy(proc, os.Getpid()))
		holding := "the run held " + humanize.IBytes(uint64(held.Load()))
		if limit > 0 && held.Load() > limit {
			return outOfMemory{fmt.Errorf("%s, and --memory allows %s", holding, humanize.IBytes(uint64(limit)))}
		}
		if m, _ := proc.Meminfo(); m.MemAvailableBytes != nil && *m.MemAvailableBytes < *m.MemTotalBytes/reserve {
			return outOfMemory{fmt.Errorf("%s, and the machine had %s of %s left", holding, humanize.IBytes(*m.MemAvailableBytes), humanize.IBytes(*m.MemTotalBytes))}
		}
	}
	<-ctx.Done()
	return nil
}

// heldBy returns the resident bytes of a process and all its descendants.
func heldBy(proc procfs.FS, root int) (bytes int64) {
	parents, sizes := map[int]int{}, map[int]int{}
	all, _ := proc.AllProcs()
	for _, p := range all {
		if stat, err := p.Stat(); err == nil { // otherwise it has just ended
			parents[p.PID], sizes[p.PID] = stat.PPID, stat.ResidentMemory()
		}
	}
	for pid, size := range sizes {
		for pid != root && pid != 0 {
			pid = parents[pid]
		}
		if pid == root {
			bytes += int64(size)
		}
	}
	return bytes
}
