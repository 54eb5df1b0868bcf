package topology

import "golang.org/x/sys/unix"

// wantHugePages asks for huge pages under a large table.
// With small ones, each access to it also misses the processor's cache of addresses.
func wantHugePages(table []byte) {
	if len(table) >= 2<<20 { // Go starts an allocation of that size on a page
		_ = unix.Madvise(table, unix.MADV_HUGEPAGE) // it is only advice
		_ = unix.Madvise(table, unix.MADV_COLLAPSE) // for the parts that the heap has used before
	}
}
