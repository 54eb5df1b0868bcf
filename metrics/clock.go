package metrics

import "time"

// Clock returns the time in ns since 1970.
type Clock func() int64

// NewClock returns a clock that starts at the wall time and is never set back.
func NewClock() Clock {
	start := time.Now()
	epoch := start.UnixNano()
	return func() int64 { return epoch + int64(time.Since(start)) }
}
