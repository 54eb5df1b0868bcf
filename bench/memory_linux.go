package bench

import (
	"fmt"
	"os"
	"strings"
)

// peakRSS returns the most memory that this process has held, or 0 if that is
// not known. Linux's getrusage would include the parent's from before the exec.
func peakRSS() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}
