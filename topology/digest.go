package topology

import "github.com/zeebo/xxh3"

// Digester hashes results. The sum of the hashes, which wraps, stands for a
// multiset: it is the same in any order and however the results are shared out.
type Digester struct {
	encoded []byte
	ends    []int
}

// Sum returns the sum of the hashes of the batch's tuples. It encodes several
// before it hashes one: reading bytes straight after writing them stalls the processor.
func (d *Digester) Sum(b Batch) (sum uint64) {
	for done := 0; done < b.Len(); done += len(d.ends) {
		encoded, ends := d.encoded[:0], d.ends[:0]
		for i := done; i < min(done+lookAhead, b.Len()); i++ {
			encoded = b.Tuple(i).Append(encoded)
			ends = append(ends, len(encoded))
		}
		start := 0
		for _, end := range ends {
			sum, start = sum+xxh3.Hash(encoded[start:end]), end
		}
		d.encoded, d.ends = encoded, ends
	}
	return sum
}
