package topology

import "github.com/zeebo/xxh3"

// Digester hashes results. The sum of the hashes, which wraps, stands for a
// multiset: it is the same in any order and however the results are shared out.
type Digester struct {
	encoded []byte
	ends    []int
	hashes  []uint64
}

// Sum returns the sum of the hashes of the batch's tuples.
func (d *Digester) Sum(b Batch) (sum uint64) {
	d.hashes = d.Hashes(d.hashes[:0], b, 0)
	for _, hash := range d.hashes {
		sum += hash
	}
	return sum
}

// Hashes appends the hash of each tuple, plus salt. It encodes several before
// it hashes one: reading bytes straight after writing them stalls the processor.
func (d *Digester) Hashes(hashes []uint64, b Batch, salt int) []uint64 {
	for done := 0; done < b.Len(); done += len(d.ends) {
		encoded, ends := d.encoded[:0], d.ends[:0]
		for i := done; i < min(done+lookAhead, b.Len()); i++ {
			encoded = b.Tuple(i).Append(encoded)
			ends = append(ends, len(encoded))
		}
		start := 0
		for _, end := range ends {
			hashes, start = append(hashes, xxh3.Hash(encoded[start:end])+uint64(salt)), end
		}
		d.encoded, d.ends = encoded, ends
	}
	return hashes
}
