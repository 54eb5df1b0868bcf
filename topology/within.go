package topology

// Within returns a key whose tuples are grouped by outer, but have a state for
// each value of inner. A join that is grouped by customer can so hold each of
// a customer's records by itself. Tuples that agree in inner must agree in outer.
func Within[T any, G, K comparable](outer Key[T, G], inner Key[T, K]) Key[T, K] {
	inner.link = func(s *Stream[T]) Link { return Keyed(s, outer) }
	return inner
}
