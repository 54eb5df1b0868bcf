package bench

import (
	"runtime"
	"runtime/debug"

	"github.com/klauspost/cpuid/v2"
)

// Machine is where the submitter ran.
type Machine struct {
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"` // that the run could use
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Go    string `json:"go"`
}

// ThisMachine describes where this process runs.
func ThisMachine() Machine {
	return Machine{CPU: cpuid.CPU.BrandName, Cores: runtime.GOMAXPROCS(0), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
}

// version is set by the linker: -X github.com/millrace-bench/millrace/bench.version=...
var version string

// Version returns the version of this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
