package clitest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// ListensOnLoopback fails the test unless a process listens on TCP, and on
// 127.0.0.1 alone. It checks nothing on a system without Linux's /proc.
func ListensOnLoopback(t testing.TB, pid int) {
	t.Helper()
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	own := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		own[target] = true
	}
	const listening, loopback = "0A", "0100007F:"
	found := 0
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, table))
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); fields[3] == listening && own["socket:["+fields[9]+"]"] {
				if found++; !strings.Contains(fields[1], loopback) {
					t.Errorf("process %d listens on %s", pid, fields[1])
				}
			}
		}
	}
	if found == 0 && len(descriptors) > 0 {
		t.Errorf("process %d listens nowhere", pid)
	}
}
