package metrics

import (
	"os"
	"time"

	"github.com/prometheus/procfs"
)

// PeakRSS returns the most memory that this process has held, or 0 if that is
// not known. Linux's getrusage would include the parent's from before the exec.
func PeakRSS() int64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	status, _ := self.NewStatus()
	return int64(status.VmHWM)
}

// ParentUsage returns the processor time that this process's parent has used,
// and the memory that it holds now. Both are 0 if they are not known.
func ParentUsage() (cpu time.Duration, rss int64) {
	parent, err := procfs.NewProc(os.Getppid())
	if err != nil {
		return 0, 0
	}
	stat, _ := parent.Stat()
	return time.Duration(stat.CPUTime() * float64(time.Second)), int64(stat.ResidentMemory())
}
