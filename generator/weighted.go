package generator

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Weighted draws an index with a chance in proportion to its weight, in
// constant time, by Vose's alias method: all columns are equally likely, and
// each is shared between its own index and at most one other.
type Weighted []column

type column struct {
	own   uint32 // its own index's share, out of 2^32
	other int32
}

// NewWeighted takes weights from 0, of which at least one is above 0.
func NewWeighted(weights ...float64) Weighted {
	var sum float64
	for _, weight := range weights {
		sum += weight
	}
	columns, heights := make(Weighted, len(weights)), make([]float64, len(weights))
	var short, tall []int32
	sort := func(i int32) {
		if heights[i] < 1 {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for i, weight := range weights {
		columns[i].other, heights[i] = int32(i), weight*float64(len(weights))/sum
		sort(int32(i))
	}
	for len(short) > 0 && len(tall) > 0 {
		low, high := short[len(short)-1], tall[len(tall)-1]
		short, tall = short[:len(short)-1], tall[:len(tall)-1]
		columns[low] = column{own: uint32(heights[low] * (1 << 32)), other: high}
		heights[high] -= 1 - heights[low]
		sort(high)
	}
	return columns
}

// Zipf draws from 0 to n − 1, giving i a weight of 1 / (i + 1)^exponent.
func Zipf(n int, exponent float64) Weighted {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = math.Pow(float64(i+1), -exponent)
	}
	return NewWeighted(weights...)
}

// Draw returns an index.
func (w Weighted) Draw(r *rand.Rand) int {
	i, within := bits.Mul64(r.Uint64(), uint64(len(w)))
	c := w[i]
	index := int(c.other)
	if uint32(within>>32) < c.own {
		index = int(i)
	}
	return index
}
