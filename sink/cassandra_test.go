package sink_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func toCassandra(server servertest.Server, class, table string) []string {
	return []string{
		"sink.class=" + class, "cassandra.host=" + server.Address, "cassandra.keyspace=millrace", "cassandra.sink.column_family=" + table,
		"cassandra.sink.field.row_key=word", "cassandra.sink.field.increment=count", "cassandra.sink.ack_strategy=onWrite",
	}
}

func TestCassandraRowsAndCounters(t *testing.T) {
	t.Parallel()
	server, rows, counters := servertest.Need(t, "cassandra"), servertest.Unique(), servertest.Unique()
	wordCount(t, books, with(toCassandra(server, "CassandraBatchSink", rows), "sink.batch.size=500")...).Want(0)
	same(t, sorted(lines(server.Client("", "SELECT word, count FROM millrace."+rows))), finalCounts(t, books, itself))

	// A word's results count 1, 2, 3 and so on, and the counter is their sum.
	wordCount(t, books, with(toCassandra(server, "CassandraCountBatchSink", counters), "sink.batch.size=500")...).Want(0)
	same(t, sorted(lines(server.Client("", "SELECT word, count FROM millrace."+counters))), finalCounts(t, books, func(n int) int { return n * (n + 1) / 2 }))

	wordCount(t, books, toCassandra(server, "CassandraBatchSink", counters)...).Want(1, "INSERT statements are not allowed on counter tables")
	wordCount(t, books, with(toCassandra(server, "CassandraBatchSink", rows), "cassandra.sink.field.row_key=count")...).Want(1, "has another primary key")
}

// everyKind has a field of each kind that a result can have.
type everyKind struct {
	Text    string  `json:"select"`
	Small   int8    `json:"camelCase"`
	Large   uint64  `json:"large"`
	Real    float64 `json:"real"`
	Yes     bool    `json:"yes"`
	Numbers []int   `json:"numbers"`
}

func init() {
	topology.Register(topology.App{Name: "every-kind", Prefix: "ek", Wire: func(t *topology.Topology) {
		texts := spout.From[record.Text](t, spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "widen", Threads: "widen"}, topology.Shuffle(texts, func(in *record.Text, out *topology.Out[everyKind]) {
			out.Emit(everyKind{in.Text, -3, math.MaxUint64, 0.25, true, []int{1, 2}})
		})))
	}})
}

func TestCassandraTakesEveryKindOfFieldAsData(t *testing.T) {
	t.Parallel()
	server, table := servertest.Need(t, "cassandra"), servertest.Unique()
	const text = `it's "naïve"); -- ?`
	args := []string{"ek", "local", "--input", clitest.File(t, "in", text+"\n")}
	for _, setting := range with(toCassandra(server, "CassandraBatchSink", table), "cassandra.sink.field.row_key=select") {
		args = append(args, "--set", "ek."+setting)
	}
	clitest.Run(t, args...).Want(0)
	got := server.Client("", `SELECT "select", "camelCase", large, real, yes, numbers FROM millrace.`+table)
	same(t, lines(got), []string{text + "\t-3\t18446744073709551615\t0.25\ttrue\t[1,2]"})
}

func TestCassandraRestartLosesNothing(t *testing.T) {
	t.Parallel()
	server, tables := servertest.Own(t, "cassandra"), []string{servertest.Unique(), servertest.Unique()}
	cluster := gocql.NewCluster(server.Address)
	cluster.Timeout, cluster.ProtoVersion = time.Minute, 4
	session := must(cluster.CreateSession())
	size := func(table string) (rows int) {
		_ = session.Query("SELECT count(*) FROM millrace." + table).Scan(&rows) // 0 until it exists
		return rows
	}
	runs := []*live{start(t, toCassandra(server, "CassandraBatchSink", tables[0])...), start(t, toCassandra(server, "CassandraCountBatchSink", tables[1])...)}
	outage(t, func() int { return min(size(tables[0]), size(tables[1])) }, func() { session.Close(); server.Do("stop") }, func() { server.Do("start") }, runs...)
	var want []string
	for _, run := range runs {
		if result := run.finish(); tally(result, connect.Reconnects.Name) == 0 {
			t.Errorf("the tallies are %+v, want a reconnect", result.Tallies)
		}
		want = append(want, run.want...)
	}
	var got []string
	for _, row := range lines(server.Client("", "SELECT word, count FROM millrace."+tables[0], "SELECT word, count FROM millrace."+tables[1])) {
		word, count, _ := strings.Cut(row, "\t")
		got = append(got, fmt.Sprintf("word=%s, count=%s", word, count))
	}
	same(t, sorted(got), sorted(want))
}
