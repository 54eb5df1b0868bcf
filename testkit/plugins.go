package testkit

import (
	"reflect"
	"testing"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/topology"
)

// Parser returns the parser of R that has the name.
func Parser[R any](t testing.TB, name string, settings ...string) parser.Parser[R] {
	t.Helper()
	cfg := load(t, anyPrefix, settings)
	p := find[parser.New[R]](t, parser.Of[R](""), name)(cfg.Scope(anyPrefix))
	check(t, cfg, &parser.Parsers, name)
	return p
}

// Parse returns what a parser makes of one line. If the parser can also write
// its format, each record must come back the same from what it writes.
func Parse[R any](t testing.TB, name, line string, settings ...string) ([]R, error) {
	t.Helper()
	p := Parser[R](t, name, settings...)
	records, err := p.Parse(line, nil)
	if writer, ok := p.(parser.Writer[R]); ok {
		for i := range records {
			written := string(writer.Append(nil, &records[i]))
			if again, err := p.Parse(written, nil); err != nil || !reflect.DeepEqual(again, records[i:i+1]) {
				t.Errorf("%s writes %+v as %q, and reads that as %+v, %v", name, records[i], written, again, err)
			}
		}
	}
	return records, err
}

// Generate returns up to n first records of a generator. A second start must give the same.
func Generate[R any](t testing.TB, name string, n int, settings ...string) []R {
	t.Helper()
	cfg := load(t, anyPrefix, settings)
	scope := cfg.Scope(anyPrefix)
	g := find[generator.New[R]](t, &generator.Generators, name)(scope)
	scope.Accept(generator.Seed, generator.Count)
	check(t, cfg, &generator.Generators, name)
	draw := func() []R {
		records, next := make([]R, n), g.Start(generator.NewTask(scope, 0, 0, 1))
		for i := range records {
			if !next(&records[i]) {
				return records[:i]
			}
		}
		return records
	}
	records := draw()
	if !reflect.DeepEqual(records, draw()) {
		t.Errorf("%s makes other records at a second start, want it to draw only from its task's Rand and to read no clock", name)
	}
	return records
}

// Format returns a formatter's text for a tuple, as sent by task 2 of a component named bolt.
func Format[T any](t testing.TB, name string, tuple T, settings ...string) string {
	t.Helper()
	cfg := load(t, anyPrefix, settings)
	layout, err := topology.LayoutOf[T]()
	if err != nil {
		t.Fatal(err)
	}
	format, err := find[formatter.New](t, &formatter.Formatters, name)(cfg.Scope(anyPrefix), layout.Schema)
	if err != nil {
		t.Fatalf("%s, %v", name, err)
	}
	check(t, cfg, &formatter.Formatters, name)
	from := topology.Sender{Stream: &topology.Port{Name: "default", From: &topology.Node{Name: "bolt", FirstTask: 1}, Layout: layout}, Task: 1}
	return string(format(nil, topology.BatchOf(layout, []T{tuple}, make([]topology.Stamp, 1)).Tuple(0), from))
}

func find[V any](t testing.TB, registry *config.Registry, name string) V {
	t.Helper()
	_, value, ok := config.Find[V](registry, name)
	if !ok {
		t.Fatalf("no %s is named %q, want one of %q", reflect.TypeFor[V](), name, config.Names(config.PartsOf[V](registry)))
	}
	return value
}

// check ends the test if a setting is faulty, or is unknown to the part of that name.
func check(t testing.TB, cfg *config.Config, registry *config.Registry, name string) {
	t.Helper()
	part, _, _ := config.Find[any](registry, name)
	cfg.Scope(anyPrefix).Accept(part.Settings...)
	if _, faults := cfg.Check(anyPrefix); faults != nil {
		t.Fatal(faults)
	}
}
