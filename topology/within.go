package topology

// Within returns a key whose tuples are grouped by outer, but have a state for
// each value of inner. A join that is grouped by customer can so hold each of
// a customer's records by itself. Where tuples agree in inner and not
// in outer, each task has a state for its own share of them, and no result may depend on the shares.
func Within[T any, G, K comparable](outer Key[T, G], inner Key[T, K]) Key[T, K] {
	inner.link = func(s *Stream[T]) Link { return Keyed(s, outer) }
	return inner
}
