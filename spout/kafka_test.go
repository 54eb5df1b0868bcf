package spout_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

type topic struct {
	t      *testing.T
	server servertest.Server
	client *kafka.Client
	name   string
}

func newTopic(t *testing.T, server servertest.Server, partitions int, settings ...kafka.ConfigEntry) topic {
	t.Helper()
	transport := &kafka.Transport{MetadataTTL: 200 * time.Millisecond}
	t.Cleanup(transport.CloseIdleConnections)
	k := topic{t: t, server: server, client: &kafka.Client{Addr: kafka.TCP(server.Address), Transport: transport}, name: servertest.Unique()}
	answer, err := k.client.CreateTopics(t.Context(), &kafka.CreateTopicsRequest{
		Topics: []kafka.TopicConfig{{Topic: k.name, NumPartitions: partitions, ReplicationFactor: 1, ConfigEntries: settings}},
	})
	check(t, err)
	check(t, answer.Errors[k.name])
	return k
}

func (k topic) settings(class string, more ...string) []string {
	return append([]string{"spout.class=" + class, "kafka.zookeeper.host=" + k.server.Address, "kafka.spout.topic=" + k.name}, more...)
}

// persist repeats a request until the broker, which may just have started, is ready for it.
func (k topic) persist(request func() error) {
	k.t.Helper()
	err := request()
	for tries := 0; err != nil && tries < 300; tries++ {
		time.Sleep(100 * time.Millisecond)
		err = request()
	}
	check(k.t, err)
}

func kafkaRecords(from time.Time, texts []string) kafka.RecordReader {
	var records []kafka.Record
	for i, text := range texts {
		records = append(records, kafka.Record{
			Time: from.Add(time.Duration(i) * time.Millisecond), Key: kafka.NewBytes([]byte("key")), Value: kafka.NewBytes([]byte(text)),
			Headers: []kafka.Header{{Key: "name", Value: []byte("value")}},
		})
		if text == "" {
			records[i].Value = nil
		}
	}
	return kafka.NewRecordReader(records...)
}

// produce writes one batch, whose timestamps rise by a millisecond.
func (k topic) produce(partition int, packing kafka.Compression, from time.Time, texts ...string) {
	k.t.Helper()
	k.persist(func() error {
		answer, err := k.client.Produce(k.t.Context(), &kafka.ProduceRequest{
			Topic: k.name, Partition: partition, RequiredAcks: kafka.RequireAll, Compression: packing, Records: kafkaRecords(from, texts),
		})
		if err != nil {
			return err
		}
		return answer.Error
	})
}

func (k topic) add(partition int, texts ...string) {
	k.t.Helper()
	k.produce(partition, 0, time.Now(), texts...)
}

// committed returns the sum of the offsets of the group that is named like the topic.
func (k topic) committed(partitions ...int) (sum int64) {
	k.persist(func() error {
		answer, err := k.client.OffsetFetch(k.t.Context(), &kafka.OffsetFetchRequest{GroupID: k.name, Topics: map[string][]int{k.name: partitions}})
		if err != nil || answer.Error != nil {
			return cmp.Or(err, fmt.Errorf("%v", answer))
		}
		for _, p := range answer.Topics[k.name] {
			sum += max(p.CommittedOffset, 0)
		}
		return nil
	})
	return sum
}

// transact writes the texts in a transaction. The library cannot set a batch's
// producer, so that is written into the bytes.
func (k topic) transact(commit bool, texts ...string) {
	k.t.Helper()
	ctx, id := k.t.Context(), servertest.Unique()
	var producer *kafka.ProducerSession
	k.persist(func() error {
		answer, err := k.client.InitProducerID(ctx, &kafka.InitProducerIDRequest{TransactionalID: id, TransactionTimeoutMs: 60_000})
		if err != nil {
			return err
		}
		producer = answer.Producer
		return answer.Error
	})
	_, err := k.client.AddPartitionsToTxn(ctx, &kafka.AddPartitionsToTxnRequest{
		TransactionalID: id, ProducerID: producer.ProducerID, ProducerEpoch: producer.ProducerEpoch, Topics: map[string][]kafka.AddPartitionToTxn{k.name: {{}}},
	})
	check(k.t, err)
	var set bytes.Buffer
	_, err = (&protocol.RecordSet{Version: 2, Attributes: protocol.Transactional, Records: kafkaRecords(time.Now(), texts)}).WriteTo(&set)
	check(k.t, err)
	batch := set.Bytes()[4:]
	binary.BigEndian.PutUint64(batch[43:], uint64(producer.ProducerID))
	binary.BigEndian.PutUint16(batch[51:], uint16(producer.ProducerEpoch))
	binary.BigEndian.PutUint32(batch[53:], 0) // the sequence
	binary.BigEndian.PutUint32(batch[17:], crc32.Checksum(batch[21:], crc32.MakeTable(crc32.Castagnoli)))
	written, err := k.client.RawProduce(ctx, &kafka.RawProduceRequest{Topic: k.name, RequiredAcks: kafka.RequireAll, TransactionalID: id, RawRecords: protocol.RawRecordSet{Reader: &set}})
	check(k.t, err)
	check(k.t, written.Error)
	ended, err := k.client.EndTxn(ctx, &kafka.EndTxnRequest{TransactionalID: id, ProducerID: producer.ProducerID, ProducerEpoch: producer.ProducerEpoch, Committed: commit})
	check(k.t, err)
	check(k.t, ended.Error)
}

func TestKafkaSpout(t *testing.T) {
	t.Parallel()
	server := servertest.Need(t, "kafka")
	for name, test := range map[string]func(*testing.T, servertest.Server){
		"a missing topic":       testMissingTopic,
		"the file's results":    testKafkaAgainstFile,
		"every kind of batch":   testBatches,
		"transactions":          testTransactions,
		"a group":               testGroup,
		"an idle partition":     testIdlePartition,
		"offsets that are gone": testLostOffsets,
		"a log-in":              testKafkaLogin,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func testMissingTopic(t *testing.T, server servertest.Server) {
	k := topic{server: server, name: servertest.Unique()}
	for range 2 { // the first must not have made it
		clitest.Run(t, arguments("ec", k.settings("KafkaSpout")...)...).Want(1, k.name+`" does not exist`)
	}
}

func testKafkaAgainstFile(t *testing.T, server servertest.Server) {
	const book = "../data/books.dat"
	k := newTopic(t, server, 4)
	server.Client(strings.Join(clitest.Lines(t, book), "\n"), "console-producer", "--topic", k.name, "--batch-size", "512")
	file := clitest.Verified(t, "wc", "--input", book)
	for _, threads := range []string{"2", "6"} {
		result := clitest.Run(t, arguments("wc", k.settings("flink.source.KafkasSource", "spout.threads="+threads, "--verify", "--parallelism=2")...)...).Want(0).Result()
		equal(t, "digest", result.Sinks["sink"].Digest, file.Sinks["sink"].Digest)
		equal(t, "lag", *result.ConsumerLag, 0)
		equal(t, "spare threads", tally(result, "no partition"), map[string]int64{"6": 2}[threads])
	}
	for engine, home := range map[string]string{"flink": "FLINK_HOME", "storm": "STORM_HOME"} {
		t.Run(engine, func(t *testing.T) {
			servertest.NeedJava(t, home)
			args := arguments("wc", k.settings("KafkaSpout", "spout.threads=2", "kafka.spout.group="+k.name+engine, "--records=777")...)
			result := clitest.Run(t, append(args, "--engine", engine, "--set", "jvm.options=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")...).Want(0).Result()
			equal(t, "records", result.Records, 777)
			rest := clitest.Run(t, arguments("wc", k.settings("KafkasSource", "kafka.spout.group="+k.name+engine)...)...).Want(0).Result()
			equal(t, "the lag against what the next run read", *result.ConsumerLag, rest.Records)
			equal(t, "the words of both runs", result.Sinks["sink"].Count+rest.Sinks["sink"].Count, file.Sinks["sink"].Count)
		})
	}
}

func testBatches(t *testing.T, server servertest.Server) {
	k, sent := newTopic(t, server, 1, kafka.ConfigEntry{ConfigName: "max.message.bytes", ConfigValue: "9000000"}), time.Now().Add(-time.Hour)
	want := []string{"a", "b", "c", "\ufffd", strings.Repeat("x", 3<<20)}
	k.produce(0, 0, sent, "\ufeffa,b\r\n", "", "bad", "c", "\xff", want[4])
	for _, packing := range []kafka.Compression{0, kafka.Gzip, kafka.Snappy, kafka.Lz4, kafka.Zstd} {
		for batch := range 3 {
			texts := numbered(fmt.Sprint(packing, batch, strings.Repeat(".", 2000)), 300)
			k.produce(0, packing, sent, texts...)
			want = append(want, texts...)
		}
	}
	e := startEcho(t, k.settings("KafkasSource")...)
	result := e.Wait().Want(0, k.name+"-0:2: it is bad", "own timestamp").Result()
	e.want(want...)
	equal(t, "the event time", e.results()[2], echoed{"c", sent.UnixMilli() + 3})
	equal(t, "latency runs from the timestamp", result.Latency.P50 > 3.59e6 && !result.AtSaturation, true)

	k, began := newTopic(t, server, 1, kafka.ConfigEntry{ConfigName: "message.timestamp.type", ConfigValue: "LogAppendTime"}), time.Now()
	k.produce(0, 0, sent, "a")
	e = startEcho(t, k.settings("KafkasSource")...)
	e.Wait().Want(0)
	equal(t, "the time is the broker's", e.results()[0].Time >= began.UnixMilli(), true)
}

func testTransactions(t *testing.T, server servertest.Server) {
	k := newTopic(t, server, 1)
	k.add(0, "plain")
	e := startEcho(t, k.settings("KafkaSpout", "kafka.spout.group="+k.name)...)
	k.transact(false, "aborted", "too")
	k.transact(true, "kept")
	k.transact(false, "again")
	e.Until("the messages and three markers are committed", func() bool { return k.committed(0) == 8 })
	equal(t, "lag", *e.Interrupt().Want(0).Result().ConsumerLag, 0)
	e.want("plain", "kept")
	e = startEcho(t, k.settings("KafkasSource")...)
	e.Wait().Want(0)
	e.want("plain", "kept")
}

func testGroup(t *testing.T, server servertest.Server) {
	k := newTopic(t, server, 3)
	settings := k.settings("KafkaSpout", "kafka.spout.group="+k.name, "spout.threads=2", "spout.idle_timeout=0.05")
	failing := startEcho(t, settings...)
	failing.closeGate()
	texts := numbered("m", 3000)
	for partition := range 3 {
		k.add(partition, texts[1000*partition:][:1000]...)
	}
	failing.untilGateReached()
	time.Sleep(300 * time.Millisecond) // room for a commit that must not come
	failing.breakGate()
	failing.Wait().Want(1, "the sink broke")
	equal(t, "offsets after a failed flush", k.committed(0, 1, 2), 0)

	first := startEcho(t, append(settings, "--records=1234")...)
	equal(t, "lag", *first.Wait().Want(0).Result().ConsumerLag, 3000-1234)
	equal(t, "offsets after --records", k.committed(0, 1, 2), 1234)
	rest := startEcho(t, settings...)
	k.add(0, "bad")
	rest.Until("all is committed", func() bool { return k.committed(0, 1, 2) == 3001 })
	equal(t, "rejected", rest.Interrupt().Want(0).Result().Rejected, 1)
	sameTexts(t, append(first.texts(), rest.texts()...), texts)

	described := server.Client("", "consumer-groups", "--describe", "--group", k.name)
	equal(t, "partitions with no lag in "+described, len(regexp.MustCompile(` 100[01] +100[01] +0 `).FindAllString(described, -1)), 3)
}

func testIdlePartition(t *testing.T, server servertest.Server) {
	for _, threads := range []string{"1", "2"} {
		k, now := newTopic(t, server, 2), time.Now()
		k.produce(0, 0, now, "a", "b")
		e := startEcho(t, k.settings("KafkaSpout", "spout.idle_timeout=0.1", "spout.threads="+threads)...)
		e.untilResults(2)
		k.produce(1, 0, now.Add(-time.Hour), "late")
		e.untilResults(3)
		e.Interrupt().Want(0)
		equal(t, "the partition that came back", e.results()[2], echoed{"late", now.UnixMilli() + 1})
	}
}

func testLostOffsets(t *testing.T, server servertest.Server) {
	k := newTopic(t, server, 1)
	k.add(0, numbered("m", 10)...)
	settings := k.settings("KafkasSource", "kafka.spout.group="+k.name)
	startEcho(t, append(settings, "--records=2")...).Wait().Want(0)
	server.Client("", "delete-records", "--offset-json-file", clitest.File(t, "offsets.json", `{"version":1,"partitions":[{"topic":"`+k.name+`","partition":0,"offset":7}]}`))
	e := startEcho(t, settings...)
	equal(t, "deleted", tally(e.Wait().Want(0, "offsets 2 to 6").Result(), "deleted"), 5)
	e.want("m7", "m8", "m9")

	_, err := k.client.OffsetCommit(t.Context(), &kafka.OffsetCommitRequest{GroupID: k.name, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{k.name: {{Offset: 99}}}})
	check(t, err)
	clitest.Run(t, arguments("ec", settings...)...).Want(1, "offset 99 is past its end at 10")
}

func testKafkaLogin(t *testing.T, server servertest.Server) {
	k := newTopic(t, server, 1)
	k.add(0, "a")
	port, _ := strconv.Atoi(server.Port)
	k.server.Address = fmt.Sprint(server.Host, ":", port+2)
	settings := k.settings("KafkasSource", "kafka.sasl.mechanism=SCRAM-SHA-256", "kafka.username=tester", "kafka.spout.group="+k.name)
	clitest.Run(t, arguments("ec", append(settings, "kafka.password=wrong")...)...).Want(1, "Authentication")
	clitest.Run(t, arguments("ec", append(settings, "kafka.password=tester-password")...)...).Want(0, `"records":1,`)
}

func TestKafkaSpoutLosesAndRepeatsNothingOverABrokersCrash(t *testing.T) {
	t.Parallel()
	server := servertest.Own(t, "kafka")
	k, before, after := newTopic(t, server, 4), numbered("before", 4000), numbered("after", 4000)
	fill := func(texts []string) {
		for partition := range 4 {
			k.add(partition, texts[1000*partition:][:1000]...)
		}
	}
	e := startEcho(t, k.settings("KafkaSpout", "spout.threads=2", "spout.idle_timeout=0.05", "kafka.spout.group="+k.name, "--records=8000")...)
	e.closeGate()
	fill(before)
	e.untilGateReached()
	server.Do("kill")
	e.openGate() // so there are offsets to commit while the broker is down
	server.Do("start")
	fill(after)
	e.Wait().Want(0, "reconnects")
	e.want(slices.Concat(before, after)...)
	equal(t, "offsets", k.committed(0, 1, 2, 3), 8000)
}

// A message gives two records and a batch holds three, so checkpoints fall in the middle of messages.
func TestKafkaIsReadExactlyOnceAcrossKills(t *testing.T) {
	k, dir := newTopic(t, servertest.Need(t, "kafka"), 2), t.TempDir()
	var want []string
	for partition, prefix := range []string{"a", "b"} {
		texts := numbered(prefix, 300)
		want = append(want, texts...)
		var pairs []string
		for pair := range slices.Chunk(texts, 2) {
			pairs = append(pairs, strings.Join(pair, ","))
		}
		k.add(partition, pairs...)
	}
	e := echo{t: t, path: filepath.Join(dir, "results")}
	flags := append(arguments("ec", k.settings("KafkasSource", "spout.parser=CommaParser", "kafka.spout.group="+k.name, "sink.path="+e.path, "sink.formatter=JsonFormatter")...),
		"--checkpoint", dir, "--set", "topology.checkpoint_ms=20", "--set", "topology.batch_size=3")
	for _, results := range []int{100, 300} {
		e.Running = clitest.Background(t, append(flags, "--rate", "300")...)
		e.untilResults(results)
		e.Kill()
	}
	clitest.Run(t, flags...).Want(0)
	e.want(want...)
}
