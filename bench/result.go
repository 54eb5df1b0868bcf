package bench

import (
	"github.com/millrace-bench/millrace/bench/fault"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// Result is the outcome of one run. A figure that was not measured is left out.
type Result struct {
	App      string  `json:"app"`
	Engine   string  `json:"engine"`
	Records  int64   `json:"records"`
	Rejected int64   `json:"rejected"` // lines that could not be read
	Seconds  float64 `json:"seconds"`  // from the sources' start until the sinks had closed

	// Throughput is the records a second whose work reached the sinks, after the warm-up.
	Throughput    float64          `json:"throughput,omitempty"`
	WarmupSeconds float64          `json:"warmup_seconds"`
	Rate          float64          `json:"rate,omitempty"` // offered, under --rate
	Latency       *metrics.Latency `json:"latency_ms,omitempty"`
	// AtSaturation says that the run was unpaced, so latency ran from each record's read.
	AtSaturation bool `json:"at_saturation"`

	// Responses are the worst of each sink that has a deadline, in a paced run.
	Responses Responses `json:"responses,omitempty"`
	// Estimate says why a paced run of a rated application does not count as the benchmark's own.
	Estimate []string `json:"estimate,omitempty"`
	// Audit is the findings of an application that keeps books on its own run.
	Audit map[string]int64 `json:"audit,omitempty"`

	// Guarantee is empty in results from before there were any, and then means none.
	Guarantee engine.Guarantee `json:"guarantee,omitempty"`
	Recovery  *Recovery        `json:"recovery,omitempty"` // under a guarantee or faults
	Faults    *fault.Report    `json:"fault_test,omitempty"`

	// ConsumerLag is the messages that the spouts left on their servers, where those tell.
	ConsumerLag *int64 `json:"consumer_lag,omitempty"`

	Sinks      map[string]Sink `json:"sinks"`
	Components []Component     `json:"components"`
	Tallies    []Tally         `json:"tallies,omitempty"`

	CPUSeconds   float64 `json:"cpu_seconds"`
	PeakRSSBytes int64   `json:"peak_rss_bytes,omitempty"`
	// Cluster is set if the tasks ran in other processes. The two figures above then include those.
	Cluster *engine.Cluster `json:"cluster,omitempty"`

	Verified   *bool    `json:"verified,omitempty"`
	Mismatches []string `json:"mismatches,omitempty"`
	Notes      []string `json:"notes,omitempty"`

	Plan     Plan              `json:"plan"`
	Settings map[string]string `json:"settings"`
	Machine  Machine           `json:"machine"`
	Version  string            `json:"version"`
}

// Sink is what one sink received.
type Sink struct {
	Count   int64            `json:"count"`
	Digest  string           `json:"digest,omitempty"`
	Latency *metrics.Latency `json:"latency_ms,omitempty"`
}

// Component is what one spout, bolt or sink did.
type Component struct {
	Name        string  `json:"name"`
	Received    int64   `json:"received"`
	Emitted     int64   `json:"emitted"`
	BusySeconds float64 `json:"busy_seconds"`
	Tasks       []int64 `json:"tasks"` // tuples that each received, or for a spout emitted
	// Metrics are a bolt's own, over all its tasks and the whole run.
	Metrics []metrics.Own `json:"metrics,omitempty"`
}

// Tally is a count of lines or records that were unreadable, left out or otherwise of note.
type Tally struct {
	metrics.Tally
	Share float64 `json:"share,omitempty"` // of the records and unreadable lines together
}

// Plan is how the graph was cut.
type Plan struct {
	Fusion string  `json:"fusion"`
	Stages []Stage `json:"stages"`
}

// Stage is components that ran together.
type Stage struct {
	Name  string `json:"name"`
	Tasks int    `json:"tasks"`
}

// withdrawFigures takes the speed out of a result that must not be quoted.
func (r *Result) withdrawFigures() {
	r.Throughput, r.Latency, r.Responses = 0, nil, nil
	for name, sink := range r.Sinks {
		sink.Latency = nil
		r.Sinks[name] = sink
	}
}
