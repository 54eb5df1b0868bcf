// Package storm runs plans on Apache Storm, by way of package bridge.
//
// The Java adapter in the folder java makes a spout of the first stage and a
// bolt of each other one. A local run starts Storm's LocalCluster in a JVM of
// its own. A remote one starts a JVM with Storm's client, which submits the
// topology, follows it, and kills it when this process lets go or dies.
//
// With no guarantee there are no acks. Storm may drop records, so the bridge counts them.
package storm

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/bridge"
)

//go:embed java
var sources embed.FS

var toolchain = &bridge.Toolchain{
	Name: "Storm", Home: "STORM_HOME", Release: 17, Sources: sources,
	Artifacts: []string{"org.apache.storm:storm-server:2.8.3"},
}

func init() {
	engine.Register(config.Part{
		Name:     "storm",
		Summary:  "Apache Storm; it takes its own `topology.*` settings",
		Settings: slices.Concat(declared, bridge.Settings),
	}, func(cfg config.Scope) engine.Engine { return storm{readSettings(cfg)} })
}

// storm is the engine, with the user's settings for it.
type storm struct{ settings }

func (storm) Fusion() engine.Fusion { return engine.FuseForward }

func (storm) Refuses(g engine.Guarantee) error {
	if g == engine.ExactlyOnce {
		return errors.New("its acks replay tuples, but nothing takes back what they had done, or restores a task's state; it gives at-least-once")
	}
	return nil
}

func (storm) ClassPath(ctx context.Context, log io.Writer) ([]string, error) {
	return toolchain.Jars(ctx, log)
}

func (s storm) Execute(ctx context.Context, run *engine.Run) error {
	adapter := bridge.Adapter{Toolchain: toolchain, Settings: s.settle(run), Lossy: true, Launch: launchLocal}
	if run.Target.Remote {
		n, err := findNimbus(ctx, run.Target.Address)
		if err != nil {
			return err
		}
		adapter.Cluster, adapter.Launch = n.address, n.launch
	}
	return bridge.Execute(ctx, run, adapter)
}

func launchLocal(ctx context.Context, job *bridge.Job) error {
	// Storm looks this host's name up, and fails if no name server knows it.
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	hosts := filepath.Join(job.Folder, "hosts")
	if err := os.WriteFile(hosts, fmt.Appendln(nil, "127.0.0.1 localhost", name), 0o600); err != nil {
		return err
	}
	return job.RunJava(ctx, "-Djdk.net.hosts.file="+hosts, "millrace.storm.InProcess")
}
