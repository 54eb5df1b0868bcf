package experiment

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

const canPin = true

// startOn starts cmd on the first so many of this process's cores. A child
// inherits its thread's affinity, and the JVMs and workers inherit the child's.
func startOn(cores int, cmd *exec.Cmd) error {
	var all, some unix.CPUSet
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return err
	}
	for cpu := 0; some.Count() < min(cores, all.Count()); cpu++ {
		if all.IsSet(cpu) {
			some.Set(cpu)
		}
	}
	if err := unix.SchedSetaffinity(0, &some); err != nil {
		return err
	}
	defer func() { _ = unix.SchedSetaffinity(0, &all) }() // it was in force a moment ago
	return cmd.Start()
}
