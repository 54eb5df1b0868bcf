// Package results is the folder that compare and sustain write, and all that is derived from it.
//
// The folder holds an [Experiment], which says what was asked for, and a file
// for each [Run]. Only measurements are stored. [Read] groups the runs into
// cells, and derives each [Cell]'s status and statistics.
//
//	DIR/experiment.json
//	DIR/runs/<cell>.<repeat>.json     repeat 0 is the verifying run
//	DIR/faults/<cell>.1.json          its fault test, if the experiment has faults
//
// Every file states its [Format] and is written atomically. Within a format,
// members may be added, but none is renamed, removed or given a new meaning.
package results

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/fault"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// Format is the version of the files that this build writes, and the highest that it reads.
const Format = 1

// Experiment is what was asked for, and where it ran.
type Experiment struct {
	Format  int           `json:"format"`
	Command string        `json:"command"` // repeats the experiment; secrets are masked
	Started time.Time     `json:"started"`
	Method  Method        `json:"method"`
	Cells   []Key         `json:"cells"` // in the order to show them
	Machine bench.Machine `json:"machine"`
	Version string        `json:"version"`

	// Digests of the executable and of all cells' settings, by which an experiment is known again.
	Build          string `json:"build,omitempty"`
	SettingsDigest string `json:"settings_digest,omitempty"`
}

// Measure is what an experiment's main figure is.
type Measure string

// The measures. Both are in records a second.
const (
	Throughput Measure = "throughput" // unpaced
	Sustain    Measure = "sustain"    // the highest rate that is held
)

// Method is the conditions that all cells of an experiment share.
type Method struct {
	Measure          Measure           `json:"measure"`
	Seed             int64             `json:"seed"` // of the order of the runs
	Repeats          int               `json:"repeats"`
	MinWarmupSeconds float64           `json:"min_warmup_seconds"`
	MaxWarmupSeconds float64           `json:"max_warmup_seconds"`
	WindowSeconds    float64           `json:"window_seconds"`
	SLOMs            float64           `json:"slo_ms,omitempty"`    // the bound on p99, under Sustain
	Range            int64             `json:"range,omitempty"`     // 0 if each application has its own
	NoReplay         bool              `json:"no_replay,omitempty"` // the input was generated or read while timed
	Cores            int               `json:"cores"`
	HeapMiB          int               `json:"heap_mib"`
	Tuning           string            `json:"tuning"`             // "default", or the name of a tuning
	Settings         map[string]string `json:"settings,omitempty"` // given to every run; secrets are masked
	Inputs           []string          `json:"inputs,omitempty"`
	Clusters         map[string]string `json:"clusters,omitempty"` // addresses, by engine

	// Each subject's fault test has these faults, and the records that fall due at this rate in this time.
	Faults       []string `json:"faults,omitempty"`
	FaultRate    float64  `json:"fault_rate,omitempty"`
	FaultSeconds float64  `json:"fault_seconds,omitempty"`
}

// Role is why a cell is in an experiment.
type Role string

// The roles.
const (
	Subject  Role = ""         // it was asked for
	Control  Role = "control"  // pass-through: what the engine and the bridge carry with no work to do
	Native   Role = "native"   // pass-through without the bridge
	Baseline Role = "baseline" // one embedded thread on one core, for [Cell.COST]
)

// Key names a cell.
type Key struct {
	App string `json:"app"`
	// Engine is its name. One that is compared with itself is then also go#2, and so on.
	Engine      string            `json:"engine"`
	Role        Role              `json:"role,omitempty"`
	Parallelism int               `json:"parallelism,omitempty"` // 0 if left to the settings
	Varied      map[string]string `json:"varied,omitempty"`      // the settings that differ between cells
}

// Variant is the Differences in one line. It may be empty.
func (k Key) Variant() string { return strings.Join(k.Differences(), " ") }

// Differences lists what differs between the cells of one application and engine, as KEY=VALUE.
func (k Key) Differences() (parts []string) {
	if k.Parallelism > 0 {
		parts = append(parts, fmt.Sprint("parallelism=", k.Parallelism))
	}
	for _, name := range slices.Sorted(maps.Keys(k.Varied)) {
		parts = append(parts, name+"="+k.Varied[name])
	}
	return parts
}

// IsBaselineOf reports whether k is the other cell's yardstick. One serves every guarantee.
func (k Key) IsBaselineOf(other Key) bool {
	for name, value := range k.Varied {
		if other.Varied[name] != value {
			return false
		}
	}
	return k.Role == Baseline && k.App == other.App
}

// String names the cell for people. No two cells have the same name.
func (k Key) String() string {
	name := k.App + " on " + k.Engine
	if more := strings.TrimSpace(string(k.Role) + " " + k.Variant()); more != "" {
		name += " (" + more + ")"
	}
	return name
}

// Verifying is the repeat of the run that checks a cell's answer and is not timed.
const Verifying = 0

// Run is one repeat of a cell.
type Run struct {
	Format      int       `json:"format"`
	Cell        Key       `json:"cell"`
	Repeat      int       `json:"repeat"` // from 1, or Verifying
	Started     time.Time `json:"started"`
	WallSeconds float64   `json:"wall_seconds"`    // start-up included
	Range       int64     `json:"range,omitempty"` // the records in one lap of the input
	Error       string    `json:"error,omitempty"` // why it failed

	// Guarantee is the one that was asked for. In older files only Result may have it.
	Guarantee engine.Guarantee `json:"guarantee,omitempty"`
	Refused   bool             `json:"refused,omitempty"` // by the engine, so nothing ran; Error says why
	// FaultTest says that the run was hurt. It has no Window, and its figures are in Result.Faults.
	FaultTest bool `json:"fault_test,omitempty"`

	// Under Sustain these describe the run that confirmed the rate.
	Result *bench.Result `json:"result,omitempty"` // of the whole run; quote speed from Window
	Window *Window       `json:"window,omitempty"`
	Graph  *Graph        `json:"graph,omitempty"`

	Search *Search `json:"search,omitempty"`
}

// Faults returns what a fault test found, or nil if it did not get that far. The run may be nil.
func (r *Run) Faults() *fault.Report {
	if r == nil || r.Result == nil {
		return nil
	}
	return r.Result.Faults
}

// Err returns the run's Error, or nil.
func (r *Run) Err() error {
	if r.Error == "" {
		return nil
	}
	return errors.New(r.Error)
}

// Window is the timed part of a run.
type Window struct {
	WarmupSeconds float64          `json:"warmup_seconds"`
	Steady        bool             `json:"steady"` // throughput had settled when the warm-up ended
	Seconds       float64          `json:"seconds"`
	Records       int64            `json:"records"` // whose work reached the sinks
	CPUSeconds    float64          `json:"cpu_seconds,omitempty"`
	Latency       *metrics.Latency `json:"latency_ms,omitempty"`
	Percentiles   []Percentile     `json:"percentiles,omitempty"`
	Timeline      []Sample         `json:"timeline,omitempty"` // the warm-up too
}

// Throughput returns the window's records a second.
func (w *Window) Throughput() float64 { return float64(w.Records) / w.Seconds }

// Sample is the period of a run that ends so many seconds after the sources began.
type Sample struct {
	Seconds    float64 `json:"seconds"`
	Throughput float64 `json:"throughput"`
	Backlog    int64   `json:"backlog,omitempty"` // records that were due and not done, under a rate
}

// Percentile is a point of a latency curve.
type Percentile struct {
	Percent float64 `json:"percent"`
	Ms      float64 `json:"ms"`
}

// Percentiles returns a histogram's curve, as far out as it has times to show.
func Percentiles(h *metrics.Histogram) (curve []Percentile) {
	for _, p := range []float64{10, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.98, 99.99, 99.999} {
		if float64(h.Count())*(100-p) >= 100 {
			curve = append(curve, Percentile{Percent: p, Ms: h.Percentile(p)})
		}
	}
	return curve
}

// Search is one search for the sustainable rate.
type Search struct {
	Rate  float64 `json:"rate,omitempty"` // 0 if none was held
	SLOMs float64 `json:"slo_ms"`
	// Limit says what stopped a higher rate.
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order tried
}

// Limit is a reason for which a rate is not held.
type Limit string

// The limits.
const (
	BacklogLimit   Limit = "backlog"
	LatencyLimit   Limit = "latency"
	GeneratorLimit Limit = "generator" // the source could not offer more, so the engine may hold more
)

// Step is one rate that a search tried: a point of latency against load.
type Step struct {
	Rate       float64          `json:"rate"`
	Throughput float64          `json:"throughput"`
	Latency    *metrics.Latency `json:"latency_ms,omitempty"`
	Limit      Limit            `json:"limit,omitempty"`      // empty if the rate was held
	Confirming bool             `json:"confirming,omitempty"` // it was a longer run
}
