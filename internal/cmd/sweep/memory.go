package main

import (
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

const (
	soakTime      = 10 * time.Minute
	memorySamples = 120
)

// watchMemory samples a process's resident bytes over a run. It stops early if the process ends, or if this is not Linux.
func watchMemory(pid int, runtime time.Duration) (samples []int64) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return nil
	}
	ticker := time.NewTicker(runtime / (memorySamples + 1))
	defer ticker.Stop()
	for range memorySamples {
		<-ticker.C
		stat, err := process.Stat()
		if err != nil || stat.RSS == 0 {
			break
		}
		samples = append(samples, int64(stat.ResidentMemory()))
	}
	return samples
}

// growth returns the most memory held in a run's second quarter and in its last. The first is for state to fill.
func growth(samples []int64) (early, late int64) {
	quarter := len(samples) / 4
	return slices.Max(samples[quarter : 2*quarter]), slices.Max(samples[3*quarter:])
}
