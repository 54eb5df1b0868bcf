//go:build !amd64

package voipstream

func prefetch(*int64, *float64, *float64) {}
