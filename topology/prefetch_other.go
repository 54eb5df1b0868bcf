//go:build !amd64

package topology

import "unsafe"

func prefetch([]unsafe.Pointer) {}
