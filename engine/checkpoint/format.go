package checkpoint

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Format is the version of the files that this build writes, and the highest that it reads.
//
//	"millrace checkpoint 1\n"
//	parts, each after its length in 8 bytes: the Identity as JSON, then each task's snapshot
//	the CRC-32C of all that, in 4 bytes
//
// Numbers are little-endian. Every later format keeps the first line and the checksum.
const Format = 1

const firstLine = "millrace checkpoint %d\n"

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("it is torn or damaged")
)

func encode(to io.Writer, id Identity, tasks [][]byte) error {
	sum := crc32.New(castagnoli)
	w := bufio.NewWriter(io.MultiWriter(to, sum)) // its first error shows at Flush
	fmt.Fprintf(w, firstLine, Format)
	identity, _ := json.Marshal(id) // it is plain data
	for _, part := range append([][]byte{identity}, tasks...) {
		_ = binary.Write(w, binary.LittleEndian, uint64(len(part)))
		_, _ = w.Write(part)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return binary.Write(to, binary.LittleEndian, sum.Sum32())
}

func decode(data []byte) (id Identity, tasks [][]byte, err error) {
	end := len(data) - crc32.Size
	if end < 0 || crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return id, nil, errDamaged
	}
	var format int
	rest := bytes.NewBuffer(data[:end])
	if _, err := fmt.Fscanf(rest, firstLine, &format); err != nil {
		return id, nil, errDamaged
	}
	if format > Format {
		return id, nil, fmt.Errorf("it has format %d, and this build reads up to %d", format, Format)
	}
	var parts [][]byte
	for rest.Len() > 0 {
		var size uint64
		if binary.Read(rest, binary.LittleEndian, &size) != nil || size > uint64(rest.Len()) {
			return id, nil, errDamaged
		}
		parts = append(parts, rest.Next(int(size)))
	}
	if len(parts) < 2 || json.Unmarshal(parts[0], &id) != nil {
		return id, nil, errDamaged
	}
	return id, parts[1:], nil
}
