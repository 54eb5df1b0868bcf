//go:build !linux

package experiment

import "os/exec"

const canPin = false

func startOn(_ int, cmd *exec.Cmd) error { return cmd.Start() }
