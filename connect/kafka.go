package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/millrace-bench/millrace/config"
)

const clientName = "millrace"

var (
	kafkaBrokers   = Addresses("kafka.zookeeper.host", 9092, "the brokers, despite the key's name").Or("kafka.brokers")
	kafkaLogin     = DeclareLogin("kafka")
	kafkaMechanism = config.Choice("kafka.sasl.mechanism", []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}, "how to log in, if a user is set")
	kafkaTLS       = DeclareTLS("kafka")

	// KafkaSettings are those that ReadKafka reads.
	KafkaSettings = slices.Concat([]config.Declared{kafkaBrokers}, kafkaLogin.Settings(), []config.Declared{kafkaMechanism}, kafkaTLS.Settings(), []config.Declared{RetryTimeout})
)

// Kafka is how to reach a Kafka cluster.
type Kafka struct {
	Retry
	Brokers []string
	TLS     *tls.Config    // nil if off
	SASL    sasl.Mechanism // nil if there is no log-in
}

// ReadKafka reads KafkaSettings.
func ReadKafka(cfg config.Scope) Kafka {
	k := Kafka{Brokers: kafkaBrokers.Get(cfg), TLS: kafkaTLS.Read(cfg)}
	k.Retry = NewRetry(cfg, "Kafka", strings.Join(k.Brokers, ","))
	username, password := kafkaLogin.Read(cfg)
	if username == "" {
		return k
	}
	var err error
	switch kafkaMechanism.Get(cfg) {
	case "PLAIN":
		k.SASL = plain.Mechanism{Username: username, Password: password}
	case "SCRAM-SHA-256":
		k.SASL, err = scram.Mechanism(scram.SHA256, username, password)
	default:
		k.SASL, err = scram.Mechanism(scram.SHA512, username, password)
	}
	if err != nil { // its text would quote the password
		kafkaLogin.Password.Fail(cfg, "want a user name and password that SCRAM allows")
	}
	return k
}

// Dialer returns a dialer of single connections.
func (k Kafka) Dialer() *kafka.Dialer {
	return &kafka.Dialer{ClientID: clientName, Timeout: StartTimeout, TLS: k.TLS, SASLMechanism: k.SASL}
}

// Client returns a client with connections of its own, and the function that closes them.
func (k Kafka) Client() (client *kafka.Client, closeAll func()) {
	transport := &kafka.Transport{ClientID: clientName, DialTimeout: StartTimeout, TLS: k.TLS, SASL: k.SASL}
	return &kafka.Client{Addr: kafka.TCP(k.Brokers...), Transport: transport}, transport.CloseIdleConnections
}

// Partitions returns a topic's partitions in order, with their leaders as they
// are now. It never creates the topic: a missing one gives kafka.UnknownTopicOrPartition.
func (k Kafka) Partitions(ctx context.Context, topic string) ([]kafka.Partition, error) {
	client, closeAll := k.Client() // a new one, since a client keeps the metadata that it has seen
	defer closeAll()
	answer, err := client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{topic}})
	if err != nil {
		if slices.ContainsFunc(k.Brokers, func(broker string) bool { return strings.HasSuffix(broker, ":2181") }) {
			err = fmt.Errorf("%w; port 2181 is ZooKeeper's, want a broker, which is usually on 9092", err)
		}
		return nil, err
	}
	if len(answer.Topics) == 0 || errors.Is(answer.Topics[0].Error, kafka.UnknownTopicOrPartition) {
		return nil, fmt.Errorf("topic %q does not exist: %w", topic, kafka.UnknownTopicOrPartition)
	}
	if err := answer.Topics[0].Error; err != nil {
		return nil, fmt.Errorf("topic %q: %w", topic, err)
	}
	partitions := answer.Topics[0].Partitions
	slices.SortFunc(partitions, func(a, b kafka.Partition) int { return a.ID - b.ID })
	return partitions, nil
}
