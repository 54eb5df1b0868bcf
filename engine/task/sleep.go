package task

import (
	"time"

	"github.com/millrace-bench/millrace/topology"
)

// Sleeper does the waiting that [Task.Pump] asks of its driver.
type Sleeper struct {
	Wake  func() // for Setup.Wake
	woken chan struct{}
	alarm *time.Timer
}

// NewSleeper returns a Sleeper for one driver.
func NewSleeper() *Sleeper {
	woken := make(chan struct{}, 1)
	return &Sleeper{Wake: topology.Waker(woken), woken: woken}
}

// Sleep waits for d at most. Go's timers may be a millisecond late, so the
// last part of a wait goes to the kernel.
func (s *Sleeper) Sleep(d time.Duration) {
	if d <= timerSlack {
		shortSleep(d)
		return
	}
	if s.alarm == nil {
		s.alarm = time.NewTimer(d)
	}
	s.alarm.Reset(d - timerSlack)
	select {
	case <-s.alarm.C:
	case <-s.woken:
	}
}
