// Package bolt holds the bolts and structures that several applications use.
//
// The structures are plain data whose zero value is empty, so they can serve
// as a key's state. Their sizes come from settings, and are passed in with each
// call rather than kept for each key.
package bolt

// Window holds the last few values, oldest first.
type Window[T any] struct {
	values []T // a ring, once it is full
	oldest int
}

// Push adds a value to a window of the given size. If the window was full, it
// takes out the oldest value and returns that.
func (w *Window[T]) Push(value T, size int) (oldest T, wasFull bool) {
	if len(w.values) < size {
		w.values = append(w.values, value)
		return oldest, false
	}
	oldest, w.values[w.oldest] = w.values[w.oldest], value
	if w.oldest++; w.oldest == size {
		w.oldest = 0
	}
	return oldest, true
}

// Len returns the number of values.
func (w *Window[T]) Len() int { return len(w.values) }

// At returns a value; the oldest is number 0.
func (w *Window[T]) At(i int) T {
	if i += w.oldest; i >= len(w.values) {
		i -= len(w.values)
	}
	return w.values[i]
}

// Clear empties the window.
func (w *Window[T]) Clear() { w.values, w.oldest = w.values[:0], 0 }
