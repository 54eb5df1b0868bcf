package task

import (
	"time"

	"golang.org/x/sys/unix"
)

// timerSlack is how late a Go timer can be: an idle runtime waits in whole milliseconds.
const timerSlack = 1200 * time.Microsecond

func shortSleep(d time.Duration) {
	if d > 0 {
		length := unix.NsecToTimespec(int64(d))
		_ = unix.Nanosleep(&length, nil) // a signal only ends the wait early
	}
}
