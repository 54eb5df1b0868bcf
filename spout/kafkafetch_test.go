package spout

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

// storedBatches returns so many batches of ten messages, as a partition holds them.
func storedBatches(t testing.TB, n int, text string) (stored []byte) {
	for i := range n {
		records := make([]protocol.Record, 10)
		for j := range records {
			records[j].Value = protocol.NewBytes([]byte(text))
		}
		var set bytes.Buffer
		if _, err := (&protocol.RecordSet{Version: 2, Records: protocol.NewRecordReader(records...)}).WriteTo(&set); err != nil {
			t.Fatal(err)
		}
		stored = append(binary.BigEndian.AppendUint64(stored, uint64(10*i)), set.Bytes()[4+8:]...)
	}
	return stored
}

func TestAnAnswerThatIsCutShortGivesItsWholeBatches(t *testing.T) {
	stored := storedBatches(t, 3, "text")
	for size := range len(stored) + 1 {
		messages, next, err := (&fetched{batches: stored[:size]}).messages(4, 27)
		want := min(max(int64(size/(len(stored)/3))*10, 4), 27)
		if err != nil || next != want || int64(len(messages)) != want-4 || len(messages) > 0 && messages[0].Number != 4 {
			t.Fatalf("%d bytes give %d messages, the offset %d and %v; want offsets 4 up to %d", size, len(messages), next, err, want)
		}
	}
}

func TestADamagedBatchIsRefused(t *testing.T) {
	const checkedFrom = 8 + 4 + 4 // after the offset, the length and the leader's epoch
	stored := storedBatches(t, 1, "text")
	for i := checkedFrom; i < len(stored); i++ {
		damaged := bytes.Clone(stored)
		damaged[i] ^= 4
		if _, _, err := (&fetched{batches: damaged}).messages(0, math.MaxInt64); !errors.Is(err, errDamaged) {
			t.Errorf("a wrong byte %d gives %v", i, err)
		}
	}
}

func TestAnAnswerIsReadAsTheLibraryWritesIt(t *testing.T) {
	var answer bytes.Buffer
	if err := protocol.WriteResponse(&answer, fetchVersion, 0, &fetch.Response{Topics: []fetch.ResponseTopic{{Topic: "t", Partitions: []fetch.ResponsePartition{{
		HighWatermark: 9, LastStableOffset: 7, AbortedTransactions: []fetch.ResponseTransaction{{ProducerID: 1, FirstOffset: 5}, {ProducerID: 2, FirstOffset: 3}},
		RecordSet: protocol.RecordSet{Version: 2, Records: protocol.NewRecordReader(protocol.Record{})},
	}}}}}); err != nil {
		t.Fatal(err)
	}
	whole := answer.Bytes()[4:]
	if f, err := readFetched(whole); err != nil || f.end != 7 || f.aborted[0] != (abortion{producer: 2, from: 3}) {
		t.Errorf("got %v and %v", f, err)
	}
	for size := range whole {
		if _, err := readFetched(whole[:size]); !errors.Is(err, errDamaged) {
			t.Errorf("its first %d bytes give %v", size, err)
		}
	}
}

func BenchmarkKafkaBatches(b *testing.B) {
	stored := storedBatches(b, 400, strings.Repeat("x", 258))
	for b.Loop() {
		if messages, _, err := (&fetched{batches: stored}).messages(0, math.MaxInt64); len(messages) != 4000 {
			b.Fatal(err)
		}
	}
	b.ReportMetric(4000*float64(b.N)/b.Elapsed().Seconds(), "messages/s")
}
