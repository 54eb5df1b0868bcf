package topology

import "github.com/zeebo/xxh3"

// Digester hashes results. The sum of the hashes, which wraps, stands for a
// multiset: it is the same in any order and however the results are shared out.
type Digester struct{ buf []byte }

// Sum returns the sum of the hashes of the batch's tuples.
func (d *Digester) Sum(b Batch) uint64 {
	var sum uint64
	for i := range b.Len() {
		d.buf = b.Tuple(i).Append(d.buf[:0])
		sum += xxh3.Hash(d.buf)
	}
	return sum
}
