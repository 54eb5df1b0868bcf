package sink

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

func randomMessages(random *rand.Rand, count, longest int) (messages []Message) {
	text := func() []byte { return bytes.Repeat([]byte{byte(random.Int())}, random.IntN(longest)) }
	for range count {
		m := Message{Text: text(), Time: 1e18 + random.Int64N(1e12)}
		if random.IntN(2) == 0 {
			m.Key = text()
		}
		messages = append(messages, m)
	}
	return messages
}

func TestRecordBatchesAreThoseOfKafkaGo(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		messages := randomMessages(random, 1+random.IntN(200), 1+random.IntN(300))
		var records []kafka.Record
		for _, m := range messages {
			records = append(records, kafka.Record{Time: time.Unix(0, m.Time), Key: kafka.NewBytes(m.Key), Value: kafka.NewBytes(m.Text)})
		}
		var want bytes.Buffer
		if _, err := (&protocol.RecordSet{Version: 2, Records: kafka.NewRecordReader(records...)}).WriteTo(&want); err != nil {
			t.Fatal(err)
		}
		if got := appendRecordBatch(nil, messages, 0); !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("seed %d:\ngot  %.100x\nwant %.100x", seed, got, want.Bytes())
		}
	}
}

func BenchmarkRecordBatch(b *testing.B) {
	messages := randomMessages(rand.New(rand.NewPCG(1, 0)), 1000, 344)
	var buf []byte
	for b.Loop() {
		buf = appendRecordBatch(buf[:0], messages, 0)
	}
	b.ReportMetric(float64(b.N*len(messages))/b.Elapsed().Seconds(), "records/s")
}
