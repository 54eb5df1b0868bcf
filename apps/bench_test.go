package apps_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

// An operation is one input record, so allocs/op is allocations a record.
func benchmarkApps(b *testing.B, options func(b *testing.B, app topology.App) topology.Options) {
	for _, app := range topology.Apps() {
		b.Run(app.Name, func(b *testing.B) {
			cfg, _ := config.Load("")
			trial, err := bench.Prepare(bench.Job{App: app, Config: cfg, Engine: "go", Options: options(b, app), Records: int64(b.N)})
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			b.ResetTimer()
			result, err := trial.Run(b.Context(), bench.Session{})
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(result.Throughput, "records/s")
		})
	}
}

func BenchmarkGenerated(b *testing.B) {
	benchmarkApps(b, func(*testing.B, topology.App) topology.Options { return topology.Options{} })
}

func BenchmarkReplayed(b *testing.B) {
	benchmarkApps(b, func(b *testing.B, app topology.App) topology.Options {
		cfg, _ := config.Load("")
		inputs := map[string]string{}
		for _, spout := range topology.Build(app, cfg, topology.Options{}).With(topology.SpoutRole) {
			inputs[spout.Name] = filepath.Join(b.TempDir(), "input")
			file, err := os.Create(inputs[spout.Name])
			if err != nil {
				b.Fatal(err)
			}
			if cli.Main([]string{"generate", app.Name, "--spout", spout.Name, "--records", "20000"}, nil, file, io.Discard) != 0 || file.Close() != nil {
				b.Fatal("the input could not be generated")
			}
		}
		return topology.Options{Replay: true, Inputs: inputs}
	})
}
