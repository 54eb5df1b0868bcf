package metrics

import "time"

// PeakRSS returns the most memory that this process has held.
func PeakRSS() int64 { return usage().Maxrss }

// ParentUsage is measured on Linux only.
func ParentUsage() (cpu time.Duration, rss int64) { return 0, 0 }
