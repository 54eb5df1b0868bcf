package cli

import (
	"fmt"
	"strconv"
)

// numberFlag is a decimal number within bounds. It may have an exponent: 1e6.
type numberFlag[T int | int64 | float64] struct {
	value     *T
	low, high T
}

func number[T int | int64 | float64](value *T, low, high T) numberFlag[T] {
	return numberFlag[T]{value: value, low: low, high: high}
}

func (n numberFlag[T]) Type() string   { return "number" }
func (n numberFlag[T]) String() string { return fmt.Sprint(*n.value) }

func (n numberFlag[T]) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || !(x >= float64(n.low)):
		return fmt.Errorf("want a number from %v", n.low)
	case x > float64(n.high):
		return fmt.Errorf("want a number up to %v", n.high)
	case float64(T(x)) != x:
		return fmt.Errorf("want a whole number from %v", n.low)
	}
	*n.value = T(x)
	return nil
}
