package spout

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"github.com/millrace-bench/millrace/connect"
)

const (
	fetchVersion = 10 // from Kafka 2.1; the first that may carry zstd
	fetchBytes   = 4 << 20
	fetchWait    = 500 * time.Millisecond
	fetchTimeout = 30 * time.Second
	maxBatch     = 256 << 20 // bytes of one answer, or of one batch once unpacked
)

// fetcher is a connection to one partition's leader.
//
// kafka-go logs in and writes the requests, but the answers are read here. Its
// own readers pass on the messages of aborted transactions, and the fast one
// also their markers, with no checksum and a copy of each message.
type fetcher struct {
	conn    net.Conn
	release func() bool
	request fetch.Request
	asked   bool // and not yet answered
}

// ballast is never touched, and only makes the collector wait for more garbage.
// Answers come at over a gigabyte a second, and collecting after every few took a quarter of the time.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 24<<20) })

func dialLeader(ctx context.Context, cluster connect.Kafka, topic string, id int) (*fetcher, error) {
	ballast()
	dialing, cancel := context.WithTimeout(ctx, connect.StartTimeout)
	defer cancel()
	partitions, err := cluster.Partitions(dialing, topic)
	if err != nil {
		return nil, err
	}
	if id >= len(partitions) || partitions[id].Leader.Host == "" {
		return nil, kafka.LeaderNotAvailable
	}
	leader := partitions[id].Leader
	conn, err := connect.Dial(dialing, "tcp", net.JoinHostPort(leader.Host, strconv.Itoa(leader.Port)), cluster.TLS)
	if err != nil {
		return nil, err
	}
	f := &fetcher{conn: conn, release: context.AfterFunc(ctx, func() { conn.Close() }), request: fetch.Request{
		ReplicaID: -1, MaxWaitTime: int32(fetchWait.Milliseconds()), MinBytes: 1, MaxBytes: fetchBytes, IsolationLevel: int8(kafka.ReadCommitted), SessionEpoch: -1,
		Topics: []fetch.RequestTopic{{Topic: topic, Partitions: []fetch.RequestPartition{{Partition: int32(id), CurrentLeaderEpoch: -1, LogStartOffset: -1, PartitionMaxBytes: fetchBytes}}}},
	}}
	defer context.AfterFunc(dialing, func() { conn.Close() })()
	login := cluster.Dialer()
	login.TLS, login.DialFunc = nil, func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	if _, err := login.DialPartition(dialing, "tcp", "", partitions[id]); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *fetcher) close() {
	f.release()
	f.conn.Close()
}

// fetched is a broker's answer for one partition.
type fetched struct {
	end     int64 // the last stable offset: all transactions below it have ended
	aborted []abortion
	batches []byte // the last may be cut short
}

// abortion says that what a producer wrote from an offset up to its next marker does not count.
type abortion struct{ producer, from int64 }

// fetch returns the batches from an offset on. If the partition has more, it
// asks for that at once, so that the broker works while these are decoded.
func (f *fetcher) fetch(offset int64) (answer fetched, err error) {
	err = f.conn.SetDeadline(time.Now().Add(fetchTimeout))
	if err == nil && f.asked && f.partition().FetchOffset != offset {
		_, err = f.receive() // the caller has not taken all of the last answer
	}
	if err == nil && !f.asked {
		err = f.ask(offset)
	}
	if err == nil {
		answer, err = f.receive()
	}
	if next := answer.after(); err == nil && next > offset && next < answer.end {
		err = f.ask(next)
	}
	return answer, err
}

func (f *fetcher) partition() *fetch.RequestPartition { return &f.request.Topics[0].Partitions[0] }

func (f *fetcher) ask(offset int64) error {
	f.partition().FetchOffset, f.asked = offset, true
	return protocol.WriteRequest(f.conn, fetchVersion, 0, "millrace", &f.request)
}

func (f *fetcher) receive() (fetched, error) {
	f.asked = false
	var size [4]byte
	if _, err := io.ReadFull(f.conn, size[:]); err != nil {
		return fetched{}, err
	}
	n := binary.BigEndian.Uint32(size[:])
	if n > maxBatch {
		return fetched{}, fmt.Errorf("%w: an answer of %d bytes, want up to %d MiB", errDamaged, n, maxBatch>>20)
	}
	answer := make([]byte, n) // messages point into it, so it is never reused
	if _, err := io.ReadFull(f.conn, answer); err != nil {
		return fetched{}, err
	}
	return readFetched(answer)
}

var errDamaged = errors.New("the broker sent what cannot be read")

func readFetched(answer []byte) (f fetched, err error) {
	r := wire{rest: answer}
	r.bytes(4 + 4) // the request's id, and its throttle time
	if code := r.fixed(2); code != 0 {
		return f, kafka.Error(code)
	}
	r.bytes(4 + 4)      // the session, and the number of topics
	r.bytes(r.fixed(2)) // the topic's name
	r.bytes(4 + 4)      // the number of partitions, and this one's
	if code := r.fixed(2); code != 0 {
		return f, kafka.Error(code)
	}
	r.bytes(8) // the high watermark
	f.end = r.fixed(8)
	r.bytes(8) // the first offset
	for n := r.fixed(4); n > 0 && !r.short; n-- {
		f.aborted = append(f.aborted, abortion{producer: r.fixed(8), from: r.fixed(8)})
	}
	slices.SortFunc(f.aborted, func(a, b abortion) int { return cmp.Compare(a.from, b.from) })
	if f.batches = r.bytes(r.fixed(4)); r.short {
		return f, errDamaged
	}
	return f, nil
}

// after returns the offset that follows the last whole batch, by the batches' heads alone.
func (f *fetched) after() (next int64) {
	for r := (wire{rest: f.batches}); ; {
		first, body := r.fixed(8), wire{rest: r.bytes(r.fixed(4))}
		if r.short {
			return next
		}
		body.bytes(4 + 1 + 4 + 2) // the leader's epoch, the format, the checksum and the attributes
		next = first + body.fixed(4) + 1
	}
}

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
