package spout

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"unsafe"

	"github.com/segmentio/kafka-go/protocol"
)

// recordBatch is the unit in which Kafka stores messages.
type recordBatch struct {
	first, last         int64 // offsets
	attributes          protocol.Attributes
	firstTime, lastTime int64
	producer            int64
	count               int64
	records             []byte
}

const brokersTime protocol.Attributes = 1 << 3 // the topic has message.timestamp.type=LogAppendTime

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func readBatch(first int64, body []byte) (b recordBatch, err error) {
	r := wire{rest: body}
	r.bytes(4) // the leader's epoch
	if format := r.fixed(1); format != 2 {
		return b, fmt.Errorf("%w: offset %d has message format %d, want 2, as written since Kafka 0.11", errDamaged, first, format)
	}
	if sum := uint32(r.fixed(4)); sum != crc32.Checksum(r.rest, castagnoli) {
		return b, fmt.Errorf("%w: the batch at offset %d fails its checksum", errDamaged, first)
	}
	b = recordBatch{first: first, attributes: protocol.Attributes(r.fixed(2)), last: first + r.fixed(4), firstTime: r.fixed(8), lastTime: r.fixed(8), producer: r.fixed(8)}
	r.bytes(2 + 4) // the producer's epoch and sequence
	b.count = r.fixed(4)
	if b.records = r.rest; r.short {
		return b, errDamaged
	}
	return b, nil
}

// messages returns those that count, from one offset up to another, and the offset to fetch next.
func (f *fetched) messages(from, stop int64) (messages []Message, next int64, err error) {
	var batches []recordBatch
	room, aborting := int64(0), map[int64]bool{} // by producer
	next = from
	for r := (wire{rest: f.batches}); next < stop; {
		first, body := r.fixed(8), r.bytes(r.fixed(4))
		if r.short {
			break
		}
		b, err := readBatch(first, body)
		if err != nil {
			return nil, from, err
		}
		for ; len(f.aborted) > 0 && f.aborted[0].from <= b.last; f.aborted = f.aborted[1:] {
			aborting[f.aborted[0].producer] = true
		}
		if next = min(max(next, b.last+1), stop); b.attributes.Control() {
			delete(aborting, b.producer)
		} else if !b.attributes.Transactional() || !aborting[b.producer] {
			batches, room = append(batches, b), room+b.count
		}
	}
	messages = make([]Message, 0, min(max(room, 0), fetchBytes/8))
	unpacked := 0
	for _, b := range batches {
		if unpacked > inboxBytes { // well packed: the rest is fetched again
			return messages, b.first, nil
		}
		if err = b.unpack(); err == nil {
			messages, err = b.appendMessages(messages, from, stop)
		}
		if unpacked += len(b.records); err != nil {
			return nil, from, fmt.Errorf("%w: the batch at offset %d: %w", errDamaged, b.first, err)
		}
	}
	return messages, next, nil
}

func (b *recordBatch) unpack() (err error) {
	packing := b.attributes.Compression()
	if packing == 0 || b.count == 0 {
		return nil
	}
	if packing.Codec() == nil {
		return fmt.Errorf("its compression, number %d, is not known", packing)
	}
	unpacker := packing.Codec().NewReader(bytes.NewReader(b.records))
	defer unpacker.Close()
	if b.records, err = io.ReadAll(io.LimitReader(unpacker, maxBatch+1)); len(b.records) > maxBatch {
		return fmt.Errorf("it unpacks to more than %d MiB", maxBatch>>20)
	}
	return err
}

func (b *recordBatch) appendMessages(messages []Message, from, stop int64) ([]Message, error) {
	all := wire{rest: b.records}
	for range b.count {
		r := wire{rest: all.bytes(all.varint())}
		r.bytes(1) // attributes, which are not in use
		sent, offset := b.firstTime+r.varint(), b.first+r.varint()
		r.bytes(r.varint()) // the key
		value := r.bytes(r.varint())
		if r.short {
			return nil, io.ErrUnexpectedEOF
		}
		if b.attributes&brokersTime != 0 {
			sent = b.lastTime
		}
		if offset >= from && offset < stop {
			messages = append(messages, Message{Text: unsafe.String(unsafe.SliceData(value), len(value)), Number: offset, Sent: sent})
		}
	}
	return messages, nil
}

// wire reads the fields of Kafka's protocol. Past the end it gives zeros.
type wire struct {
	rest  []byte
	short bool
}

// bytes returns the next n bytes, or none for a negative n, which stands for null.
func (w *wire) bytes(n int64) (field []byte) {
	if n > int64(len(w.rest)) {
		w.rest, w.short = nil, true
	} else if n > 0 {
		field, w.rest = w.rest[:n], w.rest[n:]
	}
	return field
}

// fixed returns a signed number of so many bytes, the highest first.
func (w *wire) fixed(size int64) (n int64) {
	for _, b := range w.bytes(size) {
		n = n<<8 | int64(b)
	}
	return n << (64 - 8*size) >> (64 - 8*size)
}

func (w *wire) varint() int64 {
	n, size := binary.Varint(w.rest)
	if size <= 0 {
		w.rest, w.short = nil, true
		return 0
	}
	w.rest = w.rest[size:]
	return n
}
