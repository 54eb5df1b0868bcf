package metrics

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// PeakRSS returns the most memory that this process has held, or 0 if that is
// not known. Linux's getrusage would include the parent's from before the exec.
func PeakRSS() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}

// ParentUsage returns the processor time that this process's parent has used,
// and the memory that it holds now. Both are 0 if they are not known.
func ParentUsage() (cpu time.Duration, rss int64) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", os.Getppid()))
	fields := strings.Fields(string(stat)[strings.LastIndexByte(string(stat), ')')+1:])
	// The numbers of proc_pid_stat(5). The first after the name is 3.
	const first, userTicks, systemTicks, residentPages, tick = 3, 14, 15, 24, 10 * time.Millisecond
	if len(fields) <= residentPages-first {
		return 0, 0
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-first], 10, 64)
		return n
	}
	return time.Duration(field(userTicks)+field(systemTicks)) * tick, field(residentPages) * int64(os.Getpagesize())
}
