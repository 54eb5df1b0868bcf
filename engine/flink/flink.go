// Package flink runs plans on Apache Flink, by way of package bridge.
//
// The Java adapter in the folder java builds one Flink operator for each stage.
// A local run starts Flink's MiniCluster in a JVM of its own, and a remote one
// speaks to a session cluster's REST interface.
package flink

import (
	"context"
	"embed"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/bridge"
)

//go:embed java
var sources embed.FS

const (
	version   = "2.3.0"
	mainClass = "millrace.flink.Main"
	prefix    = "flink."
)

var toolchain = &bridge.Toolchain{
	Name: "Flink", Home: "FLINK_HOME", Release: 11, Sources: sources,
	Artifacts: []string{
		"org.apache.flink:flink-clients:" + version,
		"org.apache.flink:flink-streaming-java:" + version,
		"org.apache.flink:flink-runtime-web:" + version,
		"org.apache.logging.log4j:log4j-core:2.24.3",
		"org.apache.logging.log4j:log4j-slf4j-impl:2.24.3",
	},
}

func init() {
	engine.Register(config.Part{
		Name:     "flink",
		Summary:  "Apache Flink; a setting `flink.KEY` is Flink's own `KEY`",
		Settings: bridge.Settings,
	}, newEngine)
}

// flink is the engine, with the user's settings for it.
type flink struct{ settings map[string]string }

// usual are the settings that a user's replace.
var usual = map[string]string{
	"pipeline.object-reuse": "true", // a record is never changed
}

// fixed are the settings that a run depends on, with the reasons.
var fixed = map[string]struct{ value, reason string }{
	"restart-strategy.type":            {"none", "a task that restarts has lost its state"},
	"execution.runtime-mode":           {"STREAMING", "all stages must run at once"},
	"execution.buffer-timeout.enabled": {"true", markersWait},
}

func newEngine(cfg config.Scope) engine.Engine {
	settings := maps.Clone(usual)
	for key, value := range bridge.PassThrough(cfg, prefix) {
		settings[key[len(prefix):]] = value
	}
	for key, need := range fixed {
		if value, set := settings[key]; set && !strings.EqualFold(value, need.value) {
			cfg.Fail(fmt.Errorf("%s%s is %q, want %s: %s", prefix, key, value, need.value, need.reason))
		}
		settings[key] = need.value
	}
	if strings.HasPrefix(settings[bufferTimeout], "-") {
		cfg.Fail(fmt.Errorf("%s%s is %q, want a time from 0: %s", prefix, bufferTimeout, settings[bufferTimeout], markersWait))
	}
	if _, set := settings[checkpointInterval]; set {
		cfg.Fail(fmt.Errorf("%s%s is set, but a checkpoint would hold none of the workers' state", prefix, checkpointInterval))
	}
	return flink{settings: settings}
}

const (
	checkpointInterval = "execution.checkpointing.interval"
	bufferTimeout      = "execution.buffer-timeout.interval"
	markersWait        = "markers would wait in a buffer for ever"
)

func (flink) Fusion() engine.Fusion { return engine.FuseForward }

func (flink) ClassPath(ctx context.Context, log io.Writer) ([]string, error) {
	return toolchain.Jars(ctx, log)
}

func (f flink) Execute(ctx context.Context, run *engine.Run) error {
	adapter := bridge.Adapter{Toolchain: toolchain, Settings: f.settings}
	if !run.Target.Remote {
		adapter.Settings, adapter.Launch = localSettings(run.Plan), launchLocal
		maps.Copy(adapter.Settings, f.settings)
		return bridge.Execute(ctx, run, adapter)
	}
	c, err := clusterAt(run.Target.Address)
	if err == nil {
		err = c.admits(ctx, run)
	}
	if err != nil {
		return err
	}
	adapter.Cluster, adapter.Launch = c.hostPort(), c.launch
	return bridge.Execute(ctx, run, adapter)
}

// slots returns how many a job needs. One holds a task of every stage.
func slots(plan *engine.Plan) (most int) {
	for _, stage := range plan.Stages {
		most = max(most, stage.Tasks)
	}
	return most
}

// localSettings size the MiniCluster, and keep it from taking work from anyone else.
func localSettings(plan *engine.Plan) map[string]string {
	const loopback, bufferKiB = "127.0.0.1", 32
	// Flink wants two buffers at each end of a channel, and eight more for each task's input and output.
	buffers := 2048
	for _, stage := range plan.Stages {
		for _, e := range plan.Crossing(stage) {
			buffers += 4*plan.Senders(e)*stage.Tasks + 8*(plan.Senders(e)+stage.Tasks)
		}
	}
	network := strconv.Itoa(buffers*bufferKiB) + "k"
	return map[string]string{
		"rest.address": loopback, "rest.bind-address": loopback, "jobmanager.bind-host": loopback, "taskmanager.bind-host": loopback,
		"web.submit.enable":              "false",
		"taskmanager.numberOfTaskSlots":  strconv.Itoa(slots(plan)),
		"taskmanager.memory.network.min": network, "taskmanager.memory.network.max": network,
		"slot.request.timeout": "20 s",
	}
}

func launchLocal(ctx context.Context, job *bridge.Job) error {
	return job.RunJava(ctx, "--add-opens=java.base/java.util=ALL-UNNAMED", mainClass, "local")
}
