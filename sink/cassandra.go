package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

var (
	cassandraHosts       = connect.Addresses("cassandra.host", 9042, "nodes to reach the cluster by")
	cassandraLogin       = connect.DeclareLogin("cassandra")
	cassandraTLS         = connect.DeclareTLS("cassandra")
	cassandraKeyspace    = cqlName("cassandra.keyspace", "the keyspace; it is created if it does not exist")
	cassandraReplicas    = config.Int("cassandra.replication_factor", 1, config.From(1), "the replicas of a keyspace that is created")
	cassandraConsistency = config.Choice("cassandra.consistency", []string{"LOCAL_QUORUM", "QUORUM", "EACH_QUORUM", "LOCAL_ONE", "ONE", "ALL"}, "the replicas that must confirm a write")
	cassandraTable       = cqlName("cassandra.sink.column_family", "the table; it is created if it does not exist")
	cassandraRowKey      = config.Text("cassandra.sink.field.row_key", "", "the field that is the table's primary key")
	cassandraIncrement   = config.Text("cassandra.sink.field.increment", "", "the field, a whole number, that `CassandraCountBatchSink` adds to the row's counter")
	cassandraAckStrategy = config.Text("cassandra.sink.ack_strategy", "", "no effect: every write is confirmed")
)

func cqlName(key, summary string) config.Setting[string] {
	name := regexp.MustCompile(`^\w{1,48}$`)
	return config.Custom(key, "", "up to 48 letters, digits and underscores", summary, func(text string) (string, bool) { return text, name.MatchString(text) })
}

func init() {
	settings := slices.Concat(BatchSettings, []config.Declared{cassandraHosts}, cassandraLogin.Settings(), cassandraTLS.Settings(), []config.Declared{
		cassandraKeyspace, cassandraReplicas, cassandraConsistency, cassandraTable, cassandraRowKey, cassandraIncrement, cassandraAckStrategy, connect.RetryTimeout,
	})
	Register(config.Part{Name: "CassandraBatchSink", Summary: "upserts a row for each key, with a column a field", Settings: settings},
		func(setup *Setup) topology.OpenSink { return newCassandra(setup, readTable(setup, false)) })
	Register(config.Part{Name: "CassandraCountBatchSink", Summary: "adds a field to a counter for each key", Settings: settings},
		func(setup *Setup) topology.OpenSink { return newCassandra(setup, readTable(setup, true)) })
}

func newCassandra(setup *Setup, t *table) topology.OpenSink {
	cfg := setup.Config
	hosts, secure, timeout := cassandraHosts.Get(cfg), cassandraTLS.Read(cfg), setup.timeout()
	username, password := cassandraLogin.Read(cfg)
	consistency := gocql.ParseConsistency(cassandraConsistency.Get(cfg))
	return setup.Batched(Destination{
		Retry: connect.NewRetry(cfg, "Cassandra", strings.Join(hosts, ",")), Idempotent: t.counter < 0, Key: setup.key(cassandraRowKey),
		Text: func(buf []byte, results topology.Batch, i int, _ topology.Sender) []byte {
			return results.Tuple(i).Append(buf)
		},
		Dial: func(_ context.Context, env topology.Env) (Connection, error) {
			cluster := gocql.NewCluster(hosts...)
			cluster.ProtoVersion, cluster.Consistency, cluster.Logger = 4, consistency, log.New(io.Discard, "", 0)
			cluster.ConnectTimeout, cluster.Timeout = connect.StartTimeout/time.Duration(min(len(hosts), 4)), timeout
			cluster.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(gocql.RoundRobinHostPolicy())
			if username != "" {
				cluster.Authenticator = gocql.PasswordAuthenticator{Username: username, Password: password}
			}
			if secure != nil {
				cluster.SslOpts = &gocql.SslOptions{Config: secure, EnableHostVerification: true}
			}
			session, err := cluster.CreateSession()
			if err != nil {
				return nil, err
			}
			if err := t.ensure(env.Context, session); err != nil {
				session.Close()
				return nil, err
			}
			return &rowWriter{table: t, session: session, env: env, tuple: t.tuples.At(reflect.New(t.tuples.Go).UnsafePointer())}, nil
		},
	})
}

// rowWriter sends a batch as single writes, side by side: a CQL batch over many
// keys is refused past 50 KiB, and loads one node with the work of all.
type rowWriter struct {
	*table
	session   *gocql.Session
	env       topology.Env
	tuple     schema.Value // scratch space
	timestamp int64        // µs; it rises, so that the later of two writes wins
}

const writesAtOnce = 64

// row is one write, and the messages that it stands for.
type row struct {
	values   []any
	messages []Message
	fault    error
}

func (w *rowWriter) Send(ctx context.Context, batch []Message) (left []Message, err error) {
	rows := w.rows(batch)
	w.timestamp = max(w.timestamp+1, time.Now().UnixMicro())
	var writes errgroup.Group
	writes.SetLimit(writesAtOnce)
	for i := range rows {
		writes.Go(func() error {
			rows[i].fault = w.session.Query(w.write, rows[i].values...).WithContext(ctx).WithTimestamp(w.timestamp).Exec()
			return nil
		})
	}
	_ = writes.Wait() // the rows hold the faults
	for _, r := range rows {
		if r.fault != nil {
			left, err = append(left, r.messages...), gravest(err, w.sort(fmt.Errorf("row %.60q: %w", r.messages[0].Key, r.fault)))
		}
	}
	return left, err
}

// rows makes one write for each key: its last result, or the sum of its increments.
func (w *rowWriter) rows(batch []Message) (rows []row) {
	if w.counter < 0 {
		batch = lastOfEachKey(batch)
		for i, m := range batch {
			rows = append(rows, row{values: columnValues(w.read(m), w.columns, w.env), messages: batch[i : i+1]})
		}
		return rows
	}
	byKey := map[string]int{}
	for _, m := range batch {
		tuple := w.read(m)
		i, seen := byKey[string(m.Key)]
		if !seen {
			i, byKey[string(m.Key)] = len(rows), len(rows)
			rows = append(rows, row{values: append([]any{new(int64)}, columnValues(tuple, w.columns[:1], w.env)...)})
		}
		*rows[i].values[0].(*int64) += wholeNumber(tuple.Field(w.counter))
		rows[i].messages = append(rows[i].messages, m)
	}
	return rows
}

// read returns a message's tuple, which is good until the next read. Its text points into the message.
func (w *rowWriter) read(m Message) schema.Value {
	reader := schema.NewReader(m.Text)
	reader.Read(w.tuple)
	return w.tuple
}

// sort marks a write's error for the Connection's caller.
func (w *rowWriter) sort(err error) error {
	code := gocql.ErrCodeServer
	if answer, ok := errors.AsType[gocql.RequestError](err); ok {
		code = answer.Code()
	}
	_, unfit := errors.AsType[gocql.MarshalError](err)
	switch {
	case errors.Is(err, gocql.ErrNoConnections), code == gocql.ErrCodeUnavailable, code == gocql.ErrCodeBootstrapping:
		return Refused(err)
	case unfit, code >= gocql.ErrCodeSyntax:
		return connect.Permanent(err)
	case w.counter >= 0:
		return connect.Permanent(fmt.Errorf("%w; the counter may or may not have been raised, and a second try could raise it twice", err))
	}
	return err
}

func (w *rowWriter) Close() error {
	w.session.Close()
	return nil
}
