package topology

import "unsafe"

// prefetch starts to bring the 24 bytes from each address into the cache, and does not wait for them.
//
//go:noescape
func prefetch(addresses []unsafe.Pointer)
