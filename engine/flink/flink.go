// Package flink runs plans on Apache Flink, by way of package bridge.
//
// The Java adapter in the folder java builds one Flink operator for each stage.
// A local run starts Flink's MiniCluster in a JVM of its own, and a remote one
// speaks to a session cluster's REST interface.
package flink

import (
	"cmp"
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
var fixed = map[string]need{
	"execution.runtime-mode":           {"STREAMING", "all stages must run at once"},
	"execution.buffer-timeout.enabled": {"true", markersWait},
}

type need struct{ value, reason string }

func fixedUnder(g engine.Guarantee) map[string]need {
	if g == engine.NoGuarantee {
		return map[string]need{"restart-strategy.type": {"none", "with no --guarantee, a task that restarts has lost its state"}}
	}
	return map[string]need{
		"execution.checkpointing.mode":              {strings.ToUpper(strings.ReplaceAll(string(g), "-", "_")), "--guarantee chooses it"},
		"execution.checkpointing.unaligned.enabled": {"false", "a worker cannot read records that were on their way to an earlier one"},
		"jobmanager.execution.failover-strategy":    {"full", "all tasks go back together"},
	}
}

func newEngine(cfg config.Scope) engine.Engine {
	settings := maps.Clone(usual)
	for key, value := range bridge.PassThrough(cfg, prefix) {
		settings[key[len(prefix):]] = value
	}
	guarantee := engine.Guarantee(engine.GuaranteeSetting.Get(cfg))
	needs := maps.Clone(fixed)
	maps.Copy(needs, fixedUnder(guarantee))
	for key, need := range needs {
		if value, set := settings[key]; set && !strings.EqualFold(value, need.value) {
			cfg.Fail(fmt.Errorf("%s%s is %q, want %s: %s", prefix, key, value, need.value, need.reason))
		}
		settings[key] = need.value
	}
	if strings.HasPrefix(settings[bufferTimeout], "-") {
		cfg.Fail(fmt.Errorf("%s%s is %q, want a time from 0: %s", prefix, bufferTimeout, settings[bufferTimeout], markersWait))
	}
	if _, set := settings[checkpointInterval]; set {
		cfg.Fail(fmt.Errorf("%s%s is set, want --guarantee and topology.checkpoint_ms", prefix, checkpointInterval))
	}
	return flink{settings: settings}
}

const (
	checkpointInterval = "execution.checkpointing.interval"
	checkpointFolder   = "execution.checkpointing.dir"
	bufferTimeout      = "execution.buffer-timeout.interval"
	markersWait        = "markers would wait in a buffer for ever"
)

func (flink) Fusion() engine.Fusion { return engine.FuseForward }

func (flink) Refuses(engine.Guarantee) error { return nil }

func (flink) ClassPath(ctx context.Context, log io.Writer) ([]string, error) {
	return toolchain.Jars(ctx, log)
}

func (f flink) Execute(ctx context.Context, run *engine.Run) error {
	adapter := bridge.Adapter{Toolchain: toolchain, Settings: map[string]string{}}
	if every := run.Plan.CheckpointEvery; every > 0 {
		adapter.Settings[checkpointInterval] = fmt.Sprint(every.Milliseconds(), " ms")
	}
	if !run.Target.Remote {
		maps.Copy(adapter.Settings, localSettings(run.Plan))
		adapter.Launch = launchLocal
	}
	if maps.Copy(adapter.Settings, f.settings); !run.Target.Remote {
		return bridge.Execute(ctx, run, adapter)
	}
	c, err := clusterAt(run.Target.Address)
	if err == nil {
		err = c.admits(ctx, run)
	}
	if err != nil {
		return err
	}
	if run.Plan.CheckpointEvery > 0 && cmp.Or(f.settings[checkpointFolder], c.setting(ctx, checkpointFolder), c.setting(ctx, "state.checkpoints.dir")) == "" {
		return fmt.Errorf("the cluster has no folder for checkpoints; name one that all its hosts share in %s%s", prefix, checkpointFolder)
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
