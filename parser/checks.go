package parser

import (
	"fmt"

	"github.com/millrace-bench/millrace/record"
)

// Within says that a field's value is out of range, unless it lies from low to high.
func Within[T ~int | ~int32 | ~int64 | ~float64](field string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %v, want %v to %v", field, value, low, high)
	}
	return nil
}

// CheckTime says that a time is before 1970, or not a multiple of so many ms. A missing one passes.
func CheckTime(at, multiple record.Time) error {
	switch {
	case at == record.NoTime:
	case at < 0:
		return fmt.Errorf("the time is %d ms before 1970, want one from then on", -at)
	case at%multiple != 0:
		return fmt.Errorf("the time is %d ms since 1970, want a multiple of %d", at, multiple)
	}
	return nil
}
