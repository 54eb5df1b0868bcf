//go:build !linux

package topology

func wantHugePages([]byte) {}
