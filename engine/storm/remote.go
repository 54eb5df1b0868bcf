package storm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/bridge"
)

// client returns the arguments of a JVM that runs Client.java, which does little and should start soon.
func (n *nimbus) client(args ...string) []string {
	return slices.Concat(n.options, []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "millrace.storm.Client", n.address}, args)
}

func (n *nimbus) launch(ctx context.Context, job *bridge.Job) error {
	return job.RunClient(ctx, append([]string{"-Dstorm.jar=" + job.Jar}, n.client("run")...)...)
}

// ask runs one of the client's commands, and returns what it printed.
func ask(ctx context.Context, target engine.Target, log io.Writer, args ...string) ([]byte, error) {
	n, err := findNimbus(ctx, target.Address)
	if err != nil {
		return nil, err
	}
	java, err := toolchain.Prepare(ctx, log)
	if err != nil {
		return nil, err
	}
	return java.Output(ctx, n.client(args...)...)
}

func (storm) Jobs(ctx context.Context, target engine.Target, log io.Writer) (jobs []engine.JobStatus, err error) {
	answer, err := ask(ctx, target, log, "list")
	if err != nil {
		return nil, err
	}
	var topologies []struct {
		Name, ID, State string
		Seconds, Tasks  int
	}
	if err := json.Unmarshal(answer, &topologies); err != nil {
		return nil, fmt.Errorf("reading the answer of Storm's client: %w", err)
	}
	for _, t := range topologies {
		jobs = append(jobs, engine.JobStatus{Name: t.Name, ID: t.ID, State: t.State, Uptime: time.Duration(t.Seconds) * time.Second, Tasks: t.Tasks})
	}
	return jobs, nil
}

func (storm) Kill(ctx context.Context, target engine.Target, log io.Writer) error {
	_, err := ask(ctx, target, log, "kill", target.Name)
	return err
}
