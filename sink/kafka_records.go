package sink

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/segmentio/kafka-go"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// appendRecordBatch appends messages as a produce request holds them: a size,
// then one record batch of Kafka's format 2. kafka-go's own encoder writes a
// byte at a time through an interface, which was most of the sink's work.
func appendRecordBatch(buf []byte, messages []Message, compression kafka.Compression) []byte {
	const (
		lengthAt, magicAt, checksumAt, attributesAt, headSize = 12, 20, 21, 25, 65
		format, none                                          = 2, 1<<64 - 1
	)
	start, order := len(buf), binary.BigEndian
	buf = append(buf, make([]byte, headSize)...)
	first := messages[0].Time / 1e6
	latest := first
	for i, m := range messages {
		latest = max(latest, m.Time/1e6)
		buf = appendRecord(buf, m, m.Time/1e6-first, i)
	}
	if codec := compression.Codec(); codec != nil {
		var packed bytes.Buffer // which no write fails on
		w := codec.NewWriter(&packed)
		_, _ = w.Write(buf[start+headSize:])
		_ = w.Close()
		buf = append(buf[:start+headSize], packed.Bytes()...)
	}

	batch := buf[start:]
	order.PutUint32(batch, uint32(len(batch)-4))
	order.PutUint32(batch[lengthAt:], uint32(len(batch)-lengthAt-4))
	order.PutUint32(batch[lengthAt+4:], none>>32) // the leader's epoch
	batch[magicAt] = format
	head := order.AppendUint16(batch[:attributesAt], uint16(compression))
	head = order.AppendUint32(head, uint32(len(messages)-1)) // the last offset, from the first
	head = order.AppendUint64(order.AppendUint64(head, uint64(first)), uint64(latest))
	head = order.AppendUint32(order.AppendUint16(order.AppendUint64(head, none), none>>48), none>>32) // the producer's id, epoch and sequence
	order.AppendUint32(head, uint32(len(messages)))
	order.PutUint32(batch[checksumAt:], crc32.Checksum(batch[attributesAt:], castagnoli))
	return buf
}

func appendRecord(buf []byte, m Message, sinceFirst int64, index int) []byte {
	keySize := int64(len(m.Key))
	if m.Key == nil {
		keySize = -1
	}
	var scratch [1 + 4*binary.MaxVarintLen64]byte
	head := binary.AppendVarint(binary.AppendVarint(scratch[:1], sinceFirst), int64(index)) // after a byte of attributes
	head = binary.AppendVarint(head, keySize)
	textSize := binary.AppendVarint(head[len(head):], int64(len(m.Text)))
	buf = binary.AppendVarint(buf, int64(len(head)+len(m.Key)+len(textSize)+len(m.Text)+1))
	buf = append(append(append(append(buf, head...), m.Key...), textSize...), m.Text...)
	return append(buf, 0) // headers
}
