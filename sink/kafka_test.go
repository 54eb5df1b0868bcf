package sink_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func toKafka(server servertest.Server, topic string) []string {
	return []string{"sink.class=KafkaSink", "kafka.zookeeper.host=" + server.Address, "kafka.sink.topic=" + topic}
}

// topicSize returns the number of messages in a topic.
func topicSize(t *testing.T, server servertest.Server, topic string, partitions int) (size int) {
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	var ends []kafka.OffsetRequest
	for partition := range partitions {
		ends = append(ends, kafka.LastOffsetOf(partition))
	}
	client := kafka.Client{Addr: kafka.TCP(server.Address), Transport: transport}
	if answer, err := client.ListOffsets(t.Context(), &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{topic: ends}}); err == nil {
		for _, partition := range answer.Topics[topic] {
			size += int(partition.LastOffset)
		}
	}
	return size
}

// consume reads all of a topic with Kafka's console consumer, which prints the named parts before each value.
func consume(t *testing.T, server servertest.Server, topic string, partitions int, parts ...string) []string {
	args := []string{"console-consumer", "--topic", topic, "--from-beginning", "--timeout-ms", "60000", "--max-messages", fmt.Sprint(topicSize(t, server, topic, partitions))}
	for _, part := range parts {
		args = append(args, "--formatter-property", "print."+part+"=true")
	}
	return slices.DeleteFunc(lines(server.Client("", args...)), func(line string) bool { return strings.HasPrefix(line, "The consumer rebalance protocol") })
}

func TestKafkaKeepsEachKeyInOrderOnItsPartition(t *testing.T) {
	t.Parallel()
	server, topic := servertest.Need(t, "kafka"), servertest.Unique()
	wordCount(t, books, with(toKafka(server, topic), "kafka.sink.partitions=4", "kafka.sink.field.key=word")...).Want(0)
	var got []string
	counts := map[string]int{}
	for _, line := range consume(t, server, topic, 4, "partition", "key") {
		word := strings.Split(line, "\t")[1]
		counts[word]++
		value := fmt.Sprintf("word=%s, count=%d", word, counts[word])
		want := fmt.Sprintf("Partition:%d\t%s\t%s", kafka.Murmur2Balancer{}.Balance(kafka.Message{Key: []byte(word)}, 0, 1, 2, 3), word, value)
		if got = append(got, value); line != want {
			t.Fatalf("got %q, want %q", line, want)
		}
	}
	same(t, sorted(got), sorted(inFile(t, books)))
}

func TestGeneratedMessagesCarryTheTimeThatTheyWereDue(t *testing.T) {
	t.Parallel()
	server, topic := servertest.Need(t, "kafka"), servertest.Unique()
	generated(t, 200, append(set(toKafka(server, topic)...), "--rate", "1000")...)
	var got []string
	var first int
	for i, line := range consume(t, server, topic, 1, "timestamp") {
		stamp, value, _ := strings.Cut(strings.TrimPrefix(line, "CreateTime:"), "\t")
		ms, _ := strconv.Atoi(stamp)
		if got = append(got, value); i == 0 {
			first = ms
		} else if late := ms - first - i; late < -1 || late > 1 {
			t.Fatalf("message %d is stamped %d ms after the first", i, ms-first)
		}
	}
	same(t, got, lines(generated(t, 200).Stdout))
}

func TestKafkaReadsEveryCompression(t *testing.T) {
	t.Parallel()
	server, topic, input := servertest.Need(t, "kafka"), servertest.Unique(), someBooks(t)
	codecs := []string{"gzip", "snappy", "lz4", "zstd"}
	for _, codec := range codecs {
		wordCount(t, input, with(toKafka(server, topic), "kafka.sink.compression="+codec)...).Want(0)
	}
	same(t, consume(t, server, topic, 1), slices.Repeat(inFile(t, input), len(codecs)))
}

func TestKafkaRefusals(t *testing.T) {
	t.Parallel()
	server := servertest.Need(t, "kafka")
	wordCount(t, books, toKafka(server, "no blanks")...).Want(1, `topic "no blanks"`, "Invalid Topic")
	huge := clitest.File(t, "huge", strings.Repeat("a", 1<<20-100)+"\n")
	wordCount(t, huge, with(toKafka(server, servertest.Unique()), "kafka.sink.field.key=word")...).Want(1, "Message Size Too Large")
}

func TestKafkaCrashLosesNothing(t *testing.T) {
	t.Parallel()
	server, topic := servertest.Own(t, "kafka"), servertest.Unique()
	run := start(t, toKafka(server, topic)...)
	outage(t, func() int { return topicSize(t, server, topic, 1) }, func() { server.Do("kill") }, func() { server.Do("start") }, run)
	run.lostNothing(func() []string { return consume(t, server, topic, 1) })
}
