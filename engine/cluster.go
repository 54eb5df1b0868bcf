package engine

import (
	"context"
	"io"
	"time"
)

// Target says where and how a [Clustered] engine runs a job.
type Target struct {
	Remote    bool   // on a running cluster, rather than the engine's in-process one
	Address   string // of that cluster; empty for the engine's usual one
	Advertise string // HOST[:PORT] by which the cluster reaches this process; empty to work it out
	Name      string // the job's
	Worker    string // the executable for the cluster's hosts; empty for this one
	Native    bool   // the JVMs loop the records themselves, as a control for the bridge
}

// Clustered is an Engine that also runs on a cluster.
type Clustered interface {
	Engine
	// Jobs lists the jobs that have not ended on the cluster at target.Address.
	Jobs(ctx context.Context, target Target, log io.Writer) ([]JobStatus, error)
	// Kill ends the job called target.Name there. It is an error if there is none.
	Kill(ctx context.Context, target Target, log io.Writer) error
	// ClassPath returns the engine's own jars, from which a cluster can be started.
	ClassPath(ctx context.Context, log io.Writer) ([]string, error)
}

// JobStatus is a job as its cluster sees it.
type JobStatus struct {
	Name, ID string
	State    string // in the engine's words
	Uptime   time.Duration
	Tasks    int
}

// Cluster is what is known of the processes in which a run's tasks ran.
type Cluster struct {
	Version string    `json:"version"` // the engine's
	Remote  bool      `json:"remote"`
	Native  bool      `json:"native,omitempty"`
	JVMs    Processes `json:"jvms"` // that ran tasks
	Workers Processes `json:"workers"`
	// ClockErrorMs bounds what the difference between two hosts' clocks adds to a latency.
	ClockErrorMs float64 `json:"clock_error_ms,omitempty"`

	// WarmCPUSeconds is the CPU time of both kinds of process after the warm-up.
	WarmCPUSeconds float64 `json:"warm_cpu_seconds,omitempty"`

	// After the warm-up: the workers' share of the CPU time of both kinds of process,
	// and the largest share of the time that a worker spent answering its task.
	WorkerCPUShare  float64 `json:"worker_cpu_share,omitempty"`
	WorkerWaitShare float64 `json:"worker_wait_share"`
	GoLimited       bool    `json:"go_limited"` // the limit was the Go side, not the engine
}

// Processes is what the processes of one kind used together, from the sources' start.
type Processes struct {
	Count        int     `json:"count"`
	CPUSeconds   float64 `json:"cpu_seconds,omitempty"`
	PeakRSSBytes int64   `json:"peak_rss_bytes,omitempty"`
}
