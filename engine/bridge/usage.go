package bridge

import (
	"slices"
	"time"

	"github.com/millrace-bench/millrace/engine"
)

// note takes a reading. A worker sends one as soon as it learns that the run
// has started, and that the warm-up has ended.
func (m *member) note(now usage, resets int64) {
	if !m.first.Started {
		m.first, m.warm = now, now
	}
	if resets != m.resets {
		m.warm, m.resets = now, resets
	}
	m.last, m.jvmPeak = now, max(m.jvmPeak, now.JVMRSS)
}

// cluster adds up what the workers and their JVMs used.
func (h *hub) cluster() *engine.Cluster {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := &engine.Cluster{Remote: h.run.Target.Remote, Native: h.run.Target.Native}
	jvms := map[string]*member{} // the earliest and latest readings of each, by any of its workers
	var workersWarm, jvmsWarm time.Duration
	for _, m := range append(slices.Concat(h.members...), h.retired...) {
		if m == nil {
			continue
		}
		if c.Version = m.Version; h.members[m.Stage][m.Index] == m {
			c.Workers.Count++
			c.Workers.PeakRSSBytes += m.last.PeakRSS
		}
		c.Workers.CPUSeconds += (m.last.CPU - m.first.CPU).Seconds()
		workersWarm += m.last.CPU - m.warm.CPU
		if span := m.last.At - m.warm.At; span > 0 {
			c.WorkerWaitShare = min(max(c.WorkerWaitShare, float64(m.last.Awaited-m.warm.Awaited)/float64(span)), 1)
		}
		if c.Remote { // a latency is the difference of two clocks' readings
			c.ClockErrorMs = max(c.ClockErrorMs, 2*(m.last.ClockUncertainty+m.drift).Seconds()*1000)
		}
		if jvms[m.JVM] == nil {
			jvms[m.JVM] = new(*m)
		}
		jvm := jvms[m.JVM]
		jvm.first.JVMCPU, jvm.warm.JVMCPU = min(jvm.first.JVMCPU, m.first.JVMCPU), min(jvm.warm.JVMCPU, m.warm.JVMCPU)
		jvm.last.JVMCPU, jvm.jvmPeak = max(jvm.last.JVMCPU, m.last.JVMCPU), max(jvm.jvmPeak, m.jvmPeak)
	}
	for _, jvm := range jvms {
		c.JVMs.Count++
		c.JVMs.CPUSeconds += (jvm.last.JVMCPU - jvm.first.JVMCPU).Seconds()
		c.JVMs.PeakRSSBytes += jvm.jvmPeak
		jvmsWarm += jvm.last.JVMCPU - jvm.warm.JVMCPU
	}
	if jvmsWarm > 0 {
		c.WarmCPUSeconds = (workersWarm + jvmsWarm).Seconds()
		c.WorkerCPUShare = float64(workersWarm) / float64(workersWarm+jvmsWarm)
	}
	return c
}
