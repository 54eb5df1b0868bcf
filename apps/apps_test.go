package apps_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/topology"
)

// The tests in this file hold for every application that is registered.
func eachApp(t *testing.T, test func(t *testing.T, app topology.App, graph *topology.Topology)) {
	for _, app := range topology.Apps() {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			cfg, err := config.Load("")
			if err != nil {
				t.Fatal(err)
			}
			test(t, app, topology.Build(app, cfg, topology.Options{}))
		})
	}
}

// records returns enough records to set all of an application's bolts to work.
func records(app topology.App) string {
	if n, ok := map[string]string{"linear-road": "130000", "spam-filter": "600"}[app.Name]; ok {
		return n
	}
	return "20000"
}

func TestTuningChangesNoResult(t *testing.T) {
	eachApp(t, func(t *testing.T, app topology.App, graph *topology.Topology) {
		plain := clitest.Verified(t, app.Name, "--records", records(app))
		for seed := range uint64(3) {
			r := rand.New(rand.NewPCG(seed, 0))
			flags := []string{
				"--records", records(app), "--parallelism", strconv.Itoa(1 + r.IntN(3)),
				"--set", "topology.fuse=" + []string{"keyed", "forward", "none"}[seed],
				"--set", fmt.Sprint("topology.batch_size=", 3+r.IntN(300)),
			}
			for _, setting := range graph.Declared {
				if key := setting.Keys[0].Name; strings.HasSuffix(key, ".threads") && r.IntN(2) == 0 {
					flags = append(flags, "--set", fmt.Sprint(key, "=", 1+r.IntN(4)))
				}
			}
			if tuned := clitest.Verified(t, app.Name, flags...); !maps.Equal(clitest.Digests(tuned), clitest.Digests(plain)) {
				t.Errorf("seed %d changes the results: bench-submit %s local --verify %s", seed, app.Name, strings.Join(flags, " "))
			}
		}
	})
}

func TestGeneratedFilesGiveTheGeneratorsResults(t *testing.T) {
	eachApp(t, func(t *testing.T, app topology.App, graph *topology.Topology) {
		flags := []string{"--records", records(app)}
		generated := clitest.Verified(t, app.Name, flags...)
		for _, spout := range graph.With(topology.SpoutRole) {
			text := clitest.Run(t, "generate", app.Name, "--spout", spout.Name, "--records", records(app)).Want(0).Stdout
			flags = append(flags, "--input", spout.Name+"="+clitest.File(t, "input", text))
		}
		read := clitest.Verified(t, app.Name, flags...)
		if read.Rejected > 0 || !maps.Equal(clitest.Digests(read), clitest.Digests(generated)) {
			t.Errorf("from files: %+v, %v\nfrom the generators: %+v", read.Sinks, read.Tallies, generated.Sinks)
		}
	})
}

func TestReplayAndSeveralGeneratorTasksVerify(t *testing.T) {
	eachApp(t, func(t *testing.T, app topology.App, _ *topology.Topology) {
		result := clitest.Verified(t, app.Name, "--records", records(app), "--replay", "--parallelism", "2",
			"--set", app.Prefix+".generator.count=250", "--set", app.Prefix+".spout.threads=2")
		if fmt.Sprint(result.Records) != records(app) {
			t.Errorf("%d records, want %s", result.Records, records(app))
		}
	})
}
