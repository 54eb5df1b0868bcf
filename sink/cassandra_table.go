package sink

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gocql/gocql"

	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// table is a CQL table for a sink's results. Names are quoted and values are
// bound, so neither ever becomes a part of a statement.
type table struct {
	keyspace, name string
	replicas       int
	tuples         *schema.Type
	columns        []column // the key first
	counter        int      // the field to add up, or -1 to upsert
	write          string
}

type column struct {
	name, cqlType string
	field         int
	asJSON        formatter.Formatter
}

func readTable(setup *Setup, counts bool) *table {
	t := &table{
		keyspace: setup.required(cassandraKeyspace, cassandraKeyspace.Declaration().Allowed),
		name:     setup.required(cassandraTable, cassandraTable.Declaration().Allowed),
		replicas: cassandraReplicas.Get(setup.Config), tuples: setup.Schema, counter: -1,
	}
	key := setup.field(cassandraRowKey)
	if counts {
		t.counter = setup.field(cassandraIncrement)
	}
	if key < 0 || counts && t.counter < 0 {
		return t
	}
	t.columns = []column{t.column(key)}
	if counts {
		if kind := t.tuples.Fields[t.counter].Type.Kind; kind != schema.Int && kind != schema.Uint || t.counter == key {
			cassandraIncrement.Fail(setup.Config, "want a field that is a whole number, and not the row's key")
		}
		counter := column{name: t.tuples.Fields[t.counter].Name, cqlType: "counter"}
		t.columns = append(t.columns, counter)
		t.write = fmt.Sprintf("UPDATE %s SET %s = %[2]s + ? WHERE %s = ?", t, quoted(counter.name), quoted(t.columns[0].name))
		return t
	}
	names := []string{quoted(t.columns[0].name)}
	for i, field := range t.tuples.Fields {
		if i != key {
			t.columns, names = append(t.columns, t.column(i)), append(names, quoted(field.Name))
		}
	}
	t.write = fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", t, strings.Join(names, ", "), strings.Repeat(", ?", len(names)-1))
	return t
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (t *table) String() string { return quoted(t.keyspace) + "." + quoted(t.name) }

func (t *table) column(i int) column {
	field := t.tuples.Fields[i]
	c := column{name: field.Name, field: i, cqlType: "text", asJSON: jsonOf(field.Type)}
	switch kind := field.Type.Kind; {
	case kind == schema.Bool:
		c.cqlType = "boolean"
	case kind == schema.Float:
		c.cqlType = "double"
	case kind == schema.Uint && field.Type.Size == 8:
		c.cqlType = "varint"
	case kind == schema.Int, kind == schema.Uint:
		c.cqlType = "bigint"
	}
	return c
}

// columnValues returns copies of what a tuple has for some columns.
func columnValues(tuple schema.Value, columns []column, env topology.Env) []any {
	values := make([]any, len(columns))
	for i, c := range columns {
		switch v := tuple.Field(c.field); {
		case c.cqlType == "boolean":
			values[i] = v.Bool()
		case c.cqlType == "double":
			values[i] = v.Float()
		case c.cqlType == "varint":
			values[i] = new(big.Int).SetUint64(v.Uint())
		case c.cqlType == "bigint":
			values[i] = wholeNumber(v)
		case v.Type.Kind != schema.Text:
			values[i] = string(c.asJSON(nil, v, topology.Sender{}))
		case utf8.ValidString(v.Text()):
			values[i] = strings.Clone(v.Text())
		default:
			values[i] = strings.ToValidUTF8(v.Text(), string(utf8.RuneError))
			env.Count(Altered, 1, fmt.Sprintf("%.60q", v.Text()))
		}
	}
	return values
}

func wholeNumber(v schema.Value) int64 {
	if v.Type.Kind == schema.Int {
		return v.Int()
	}
	return int64(v.Uint())
}

// creating is held while a table is made: Cassandra handles two attempts at once badly.
var creating sync.Mutex

// ensure creates what does not exist, and checks that the table fits the results.
func (t *table) ensure(ctx context.Context, session *gocql.Session) error {
	creating.Lock()
	defer creating.Unlock()
	var keyspaces int
	if err := session.Query("SELECT count(*) FROM system_schema.keyspaces WHERE keyspace_name = ?", t.keyspace).WithContext(ctx).Scan(&keyspaces); err != nil {
		return err
	}
	if keyspaces == 0 {
		create := fmt.Sprintf("CREATE KEYSPACE IF NOT EXISTS %s WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': %d}", quoted(t.keyspace), t.replicas)
		if err := session.Query(create).WithContext(ctx).Exec(); err != nil {
			return fmt.Errorf("creating keyspace %s: %w", t.keyspace, err)
		}
	}
	found, err := session.Query("SELECT column_name, kind FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?", t.keyspace, t.name).WithContext(ctx).Iter().SliceMap()
	switch {
	case err != nil:
		return err
	case len(found) > 0:
		return t.check(found)
	}
	if err := session.Query(fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s", t, t.layout())).WithContext(ctx).Exec(); err != nil {
		return fmt.Errorf("creating table %s: %w", t, err)
	}
	return nil
}

func (t *table) layout() string {
	var columns []string
	for _, c := range t.columns {
		columns = append(columns, quoted(c.name)+" "+c.cqlType)
	}
	columns[0] += " PRIMARY KEY"
	return "(" + strings.Join(columns, ", ") + ")"
}

// check refuses a table that lacks a column, or has another primary key: a batch keeps one row for each key.
func (t *table) check(found []map[string]any) error {
	for _, c := range found {
		if isKey := c["kind"] == "partition_key" || c["kind"] == "clustering"; isKey != (c["column_name"] == t.columns[0].name) {
			return fmt.Errorf("table %s has another primary key, want %s", t, t.layout())
		}
	}
	for _, want := range t.columns {
		if !slices.ContainsFunc(found, func(c map[string]any) bool { return c["column_name"] == want.name }) {
			return fmt.Errorf("table %s has no column %s, want %s", t, quoted(want.name), t.layout())
		}
	}
	return nil
}
