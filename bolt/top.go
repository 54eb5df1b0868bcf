package bolt

import "slices"

// Top adds item to best, a list of at most n items, best first, and returns the
// list. The comparison is negative if a is better than b. Of equals, the one
// that came first stays ahead.
func Top[T any](best []T, item T, n int, compare func(a, b T) int) []T {
	if len(best) >= n {
		if compare(item, best[n-1]) >= 0 {
			return best
		}
		best = best[:n-1]
	}
	at, _ := slices.BinarySearchFunc(best, item, func(held, item T) int {
		if compare(item, held) < 0 {
			return 1
		}
		return -1
	})
	return slices.Insert(best, at, item)
}
