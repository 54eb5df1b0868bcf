package topology

import "unsafe"

// Arena makes many short texts from few allocations. Its zero value is ready.
// Its blocks are never reused, so a text stays good for as long as it is held.
type Arena struct{ block []byte }

const arenaBlock = 32 << 10

// Text returns a copy of data.
func (a *Arena) Text(data []byte) string {
	if len(data) > cap(a.block)-len(a.block) {
		a.block = make([]byte, 0, max(arenaBlock, len(data)))
	}
	start := len(a.block)
	a.block = append(a.block, data...)
	return unsafe.String(unsafe.SliceData(a.block[start:]), len(data))
}
