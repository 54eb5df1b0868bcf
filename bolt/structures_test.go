package bolt_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-bench/millrace/bolt"
)

func TestWindowTopAndSlotsAgreeWithKeepingEverything(t *testing.T) {
	type item struct{ score, arrival int }
	byScore := func(a, b item) int { return cmp.Compare(b.score, a.score) }
	for size := 1; size < 8; size++ {
		var (
			r      = rand.New(rand.NewPCG(uint64(size), 0))
			all    []item
			window bolt.Window[item]
			best   []item
			ends   []int64
			slots  bolt.Slots
			now    int64
		)
		for i := range 100 {
			all = append(all, item{r.IntN(10), i})
			if oldest, full := window.Push(all[i], size); full != (i >= size) || full && oldest != all[i-size] {
				t.Fatalf("size %d, step %d: Push gives %v, %v", size, i, oldest, full)
			}
			for j, want := range all[max(0, len(all)-size):] {
				if window.At(j) != want {
					t.Fatalf("size %d, step %d: At(%d) is %v, want %v", size, i, j, window.At(j), want)
				}
			}
			want := slices.SortedStableFunc(slices.Values(all), byScore)[:min(size, len(all))]
			if best = bolt.Top(best, all[i], size, byScore); !slices.Equal(best, want) {
				t.Fatalf("size %d, step %d: the best are %v, want %v", size, i, best, want)
			}
			now += r.Int64N(3)
			slots.Add(now)
			ends = slices.DeleteFunc(append(ends, now), func(end int64) bool { return end <= now-int64(size) })
			if got := slots.Since(now - int64(size)); got != int64(len(ends)) {
				t.Fatalf("size %d, step %d: the slots hold %d, want %d", size, i, got, len(ends))
			}
		}
	}
}
