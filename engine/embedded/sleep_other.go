//go:build !linux

package embedded

import "time"

const timerSlack = 0

func shortSleep(d time.Duration) { time.Sleep(d) }
