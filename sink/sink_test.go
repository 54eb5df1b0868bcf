package sink_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func TestUnreachableServerFailsTheStart(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	nobody := servertest.Server{Host: "127.0.0.1", Port: port, Address: "127.0.0.1:" + port}
	for _, settings := range [][]string{
		toKafka(nobody, "t"), toRedis(nobody, "queue=q"), toRabbitMQ(nobody, "rabbitmq.sink.queue=q"), toHTTP("http://" + nobody.Address),
		toCassandra(nobody, "CassandraBatchSink", "t"), toOpenSearch(nobody.Address, "i"), toSyslog(nobody, "a"), with(toSyslog(nobody, "a"), "syslog.protocol=udp"),
		{"sink.class=SocketSink", "sink.socket.connect=true", "sink.socket.port=" + port},
	} {
		wordCount(t, books, settings...).Want(1, " at "+nobody.Address, "connection refused")
	}
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"KafkaSink":                          "wc.kafka.sink.topic is not set, want the topic",
		"KafkaSink kafka.sink.field.key=wrd": "want one of the results' fields: word, count",
		"KafkaSink kafka.password=p":         "want the user whose password is given",
		"RedisSink":                          "want exactly one of",
		"RedisSink redis.sink.queue=a redis.sink.stream=b": "want exactly one of",
		"RedisSink redis.server.host=a:1":                  "without a port",
		"RedisSink redis.tls.ca=" + books:                  "want a file of PEM certificates",
		"RabbitMQSink":                                     "want either that or wc.rabbitmq.sink.exchange",
		"CassandraBatchSink cassandra.keyspace=a;b":        "want up to 48 letters",
		"CassandraBatchSink":                               "wc.cassandra.sink.field.row_key is not set",
		"HttpSink":                                         "wc.sink.http.url is not set",
		"HttpSink sink.http.url=http://me:pw@localhost":    "with no user or password in it",
		"HttpSink sink.http.authorization=a\rb":            "want one line of text",
		"OpenSearchSink":                                   "want the index",
		"SyslogSink syslog.protocol=udp syslog.tls=true":   "want tcp",
		"SampleFileSink sink.sample.rate=2":                "want a number from 0 to 1",
		"CassandraCountBatchSink cassandra.sink.field.row_key=count cassandra.sink.field.increment=word": "want a field that is a whole number",
	} {
		wordCount(t, books, strings.Split("sink.class="+settings, " ")...).Want(2, want)
	}
}

func TestSampleIsTheSameShareInEveryRun(t *testing.T) {
	t.Parallel()
	sample := func(settings ...string) []string {
		return sorted(inFile(t, books, with(settings, "sink.class=SampleFileSink")...))
	}
	all, quarter := sorted(inFile(t, books)), sample("sink.sample.rate=0.25")
	same(t, sample("sink.sample.rate=0.25", "sink.threads=3"), quarter)
	same(t, sample("sink.sample.rate=1"), all)
	if share := float64(len(quarter)) / float64(len(all)); share < 0.23 || share > 0.27 {
		t.Errorf("the share is %.3f, want about 0.25", share)
	}
	if len(sample("sink.sample.rate=0")) > 0 || slices.Equal(sample("sink.sample.rate=0.25", "sink.sample.seed=2"), quarter) {
		t.Error("want nothing at a rate of 0, and another sample from another seed")
	}
	for _, line := range quarter {
		if _, found := slices.BinarySearch(all, line); !found {
			t.Fatalf("%q is no result", line)
		}
	}
}

func TestLatencyFileNamesEachResultsRecord(t *testing.T) {
	t.Parallel()
	var ids []string
	for _, line := range inFile(t, clitest.File(t, "in", "a b\nc\nd e\n"), "sink.class=LatencyFileSink") {
		id, ms, _ := strings.Cut(line, ",")
		if latency, err := strconv.ParseFloat(ms, 64); err != nil || latency < 0 || latency > 600_000 {
			t.Errorf("%q has no likely latency", line)
		}
		ids = append(ids, id)
	}
	same(t, ids, []string{"1", "1", "2", "3", "3"})
}

func TestGenerateLeavesTheResultsOfASettingsFileAlone(t *testing.T) {
	t.Parallel()
	results, input := clitest.File(t, "results", "kept\n"), filepath.Join(t.TempDir(), "input")
	file := clitest.File(t, "wc.properties", fmt.Sprintf("wc.sink.class=FileSink\nwc.sink.path=%s\nwc.sink.threads=2\nwc.sink.formatter=JsonFormatter", results))
	want := generated(t, 3000).Stdout
	same(t, lines(generated(t, 3000, "--config", file).Stdout), lines(want))
	generated(t, 3000, "--config", file, "--set", "wc.sink.path="+input).Want(0, "3,000 records")
	same(t, []string{string(must(os.ReadFile(input))), string(must(os.ReadFile(results)))}, []string{want, "kept\n"})
	clitest.Run(t, "generate", "wc", "--sink", "Nowhere").Want(2, "KafkaSink")
}
