package sink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	kafkaCodecs = []string{"none", "gzip", "snappy", "lz4", "zstd"} // in the order of Kafka's numbers

	kafkaTopic       = config.Text("kafka.sink.topic", "", "the topic; it is created if it does not exist")
	kafkaPartitions  = config.Int("kafka.sink.partitions", 0, config.Between(0, 10_000), "the partitions of a topic that is created; 0 leaves that to the broker")
	kafkaKey         = config.Text("kafka.sink.field.key", "", "the field that is a message's key, and picks its partition as in Kafka's Java client; with none, batches take turns")
	kafkaCompression = config.Choice("kafka.sink.compression", kafkaCodecs, "how batches are compressed")
)

func init() {
	Register(config.Part{
		Name:     "KafkaSink",
		Summary:  "a message a result, with `acks=all`",
		Settings: slices.Concat(BatchSettings, []config.Declared{kafkaTopic, kafkaPartitions, kafkaKey, kafkaCompression}, connect.KafkaSettings),
	}, newKafka)
}

func newKafka(setup *Setup) topology.OpenSink {
	cfg, cluster, key := setup.Config, connect.ReadKafka(setup.Config), setup.key(kafkaKey)
	topic := kafka.TopicConfig{
		Topic: setup.required(kafkaTopic, "the topic to write"), NumPartitions: cmp.Or(kafkaPartitions.Get(cfg), -1), ReplicationFactor: -1,
	}
	codec := kafka.Compression(slices.Index(kafkaCodecs, kafkaCompression.Get(cfg)))
	return setup.Batched(Destination{Retry: cluster.Retry, Text: setup.Text(Basic), Key: key,
		Dial: func(ctx context.Context, env topology.Env) (Connection, error) {
			partitions, err := ensureTopic(ctx, cluster, topic)
			if err != nil {
				return nil, err
			}
			p := &producer{topic: topic.Topic, codec: codec, keyed: key != nil, turn: env.Task}
			p.shares, p.encoded = make([][]Message, len(partitions)), make([][]byte, len(partitions))
			for _, partition := range partitions {
				p.partitions = append(p.partitions, partition.ID)
			}
			p.client, p.closeAll = cluster.Client()
			return p, nil
		},
	})
}

func ensureTopic(ctx context.Context, cluster connect.Kafka, topic kafka.TopicConfig) ([]kafka.Partition, error) {
	partitions, err := cluster.Partitions(ctx, topic.Topic)
	if !errors.Is(err, kafka.UnknownTopicOrPartition) {
		return partitions, err
	}
	client, closeAll := cluster.Client()
	defer closeAll()
	answer, err := client.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{topic}})
	if err == nil {
		err = answer.Errors[topic.Topic]
	}
	if err != nil && !errors.Is(err, kafka.TopicAlreadyExists) {
		return nil, fmt.Errorf("creating topic %q: %w", topic.Topic, err)
	}
	for { // until its leaders serve it
		if partitions, err = cluster.Partitions(ctx, topic.Topic); err == nil {
			err = leadersAnswer(ctx, cluster, partitions)
		}
		if err == nil || ctx.Err() != nil {
			return partitions, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func leadersAnswer(ctx context.Context, cluster connect.Kafka, partitions []kafka.Partition) error {
	client, closeAll := cluster.Client()
	defer closeAll()
	ends := map[string][]kafka.OffsetRequest{}
	for _, p := range partitions {
		ends[p.Topic] = append(ends[p.Topic], kafka.LastOffsetOf(p.ID))
	}
	answer, err := client.ListOffsets(ctx, &kafka.ListOffsetsRequest{Topics: ends})
	if err != nil {
		return err
	}
	for _, offsets := range answer.Topics {
		for _, offset := range offsets {
			err = cmp.Or(err, offset.Error)
		}
	}
	return err
}

// producer makes produce requests itself. kafka.Writer would batch and retry a
// second time, hide its repeats, and allocate four times a message.
type producer struct {
	client     *kafka.Client
	closeAll   func()
	topic      string
	codec      kafka.Compression
	keyed      bool
	partitions []int       // 0, 1, 2 and so on
	shares     [][]Message // of a keyed batch, by partition
	encoded    [][]byte    // the same, as requests
	turn       int
}

func (p *producer) Send(ctx context.Context, batch []Message) (left []Message, err error) {
	if !p.keyed {
		p.turn++
		return batch, p.produce(ctx, p.turn%len(p.partitions), batch)
	}
	for _, m := range batch {
		partition := kafka.Murmur2Balancer{Consistent: true}.Balance(kafka.Message{Key: m.Key}, p.partitions...)
		p.shares[partition] = append(p.shares[partition], m)
	}
	var requests sync.WaitGroup
	faults := make([]error, len(p.shares))
	for partition, share := range p.shares {
		if len(share) > 0 {
			requests.Go(func() { faults[partition] = p.produce(ctx, partition, share) })
		}
	}
	requests.Wait()
	for partition, share := range p.shares {
		if p.shares[partition] = share[:0]; faults[partition] != nil {
			left, err = append(left, share...), gravest(err, faults[partition])
		}
	}
	return left, err
}

func (p *producer) produce(ctx context.Context, partition int, messages []Message) error {
	buf := &p.encoded[0]
	if p.keyed {
		buf = &p.encoded[partition]
	}
	*buf = appendRecordBatch((*buf)[:0], messages, p.codec)
	answer, err := p.client.RawProduce(ctx, &kafka.RawProduceRequest{
		Topic: p.topic, Partition: partition, RequiredAcks: kafka.RequireAll, RawRecords: protocol.RawRecordSet{Reader: bytes.NewReader(*buf)},
	})
	if err != nil {
		return err
	}
	code, ok := errors.AsType[kafka.Error](answer.Error)
	switch {
	case !ok:
		return answer.Error
	case code == kafka.UnknownTopicOrPartition, code == kafka.NotEnoughReplicas:
		return Refused(code)
	case code.Temporary(): // even a leader that has stepped down may have stored the batch
		return code
	}
	return connect.Permanent(fmt.Errorf("topic %q, a batch of %d: %w", p.topic, len(messages), answer.Error))
}

func (p *producer) Close() error {
	p.closeAll()
	return nil
}
