package results

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/engine"
)

// Status says whether a cell's figures may be quoted.
type Status string

// The statuses. Only a cell that is OK has figures.
const (
	OK      Status = "ok"
	Wrong   Status = "wrong"   // its answer is not the reference interpreter's, even if only after a fault under exactly-once
	Failed  Status = "failed"  // the verifying run failed, or every timed one did
	Refused Status = "refused" // its engine cannot give the guarantee
	Pending Status = "pending" // it has not been both verified and timed yet
)

// Cell is one application on one engine, under one set of settings.
type Cell struct {
	Key
	Status Status
	Notes  []string // why it is not OK, or what to know before quoting it
	Check  *Run     // the verifying run
	Runs   []*Run   // the timed runs that succeeded, by repeat; none unless it is OK
	Hurt   *Run     // the fault test

	Guarantee      engine.Guarantee // empty if it has no runs yet
	OtherGuarantee bool             // that of the folder's first cell differs

	// A figure is nil if it was not measured.
	Throughput    *Figure // records a second, by the experiment's measure
	P50, P99      *Figure // ms; at saturation, unless the measure is Sustain
	PerCPUSecond  *Figure // records
	PeakRSSBytes  *Figure
	COST          float64     // its throughput over that of one embedded thread; 0 if not known
	Versus        *Difference // from the first engine's throughput; nil for that engine
	Unsteady      int         // runs whose warm-up ended before throughput settled
	GoLimited     bool        // in some run the limit was the Go side, not the engine
	InOneJVM      bool        // its records did not cross between two JVMs
	EngineVersion string      // of Flink or Storm

	failures []*Run
}

// Typical returns the run with the median throughput, or nil. Plot that one.
func (c *Cell) Typical() *Run {
	if len(c.Runs) == 0 {
		return nil
	}
	byRate := slices.SortedFunc(slices.Values(c.Runs), func(a, b *Run) int { return cmp.Compare(a.Rate(), b.Rate()) })
	return byRate[(len(byRate)-1)/2]
}

// Rate returns the main figure of a timed run that succeeded.
func (r *Run) Rate() float64 {
	if r.Search != nil {
		return r.Search.Rate
	}
	return r.Window.Throughput()
}

func (c *Cell) add(run *Run) {
	if c.Guarantee == "" || c.Guarantee == engine.NoGuarantee {
		c.Guarantee = run.guarantee()
	}
	switch {
	case run.FaultTest:
		c.Hurt = run
	case run.Repeat == Verifying:
		c.Check = run
	case run.Error != "":
		c.failures = append(c.failures, run)
	default:
		c.Runs = append(c.Runs, run)
	}
}

func (r *Run) guarantee() engine.Guarantee {
	if r.Result == nil {
		return cmp.Or(r.Guarantee, engine.NoGuarantee)
	}
	return cmp.Or(r.Result.Guarantee, engine.NoGuarantee)
}

func (c *Cell) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

func (c *Cell) derive() {
	if c.Status = c.judge(); c.Status != OK {
		c.Runs = nil
		return
	}
	slices.SortFunc(c.Runs, func(a, b *Run) int { return cmp.Compare(a.Repeat, b.Repeat) })
	var rates, p50, p99, perCPU, peak []float64
	for _, run := range c.Runs {
		rates = append(rates, run.Rate())
		if l := run.Window.Latency; l != nil {
			p50, p99 = append(p50, l.P50), append(p99, l.P99)
		}
		if w := run.Window; w.CPUSeconds > 0 {
			perCPU = append(perCPU, float64(w.Records)/w.CPUSeconds)
		}
		if run.Result.PeakRSSBytes > 0 {
			peak = append(peak, float64(run.Result.PeakRSSBytes))
		}
		c.addCaveats(run)
	}
	c.Throughput, c.P50, c.P99 = NewFigure(rates...), NewFigure(p50...), NewFigure(p99...)
	c.PerCPUSecond, c.PeakRSSBytes = NewFigure(perCPU...), NewFigure(peak...)
	for _, note := range c.Typical().Result.Notes {
		if !strings.HasPrefix(note, bench.GoLimitedNote) {
			c.note("%s", note)
		}
	}
	if c.Unsteady > 0 {
		c.note("throughput had not steadied in %d of %d runs", c.Unsteady, len(c.Runs))
	}
}

func (c *Cell) judge() Status {
	verified := c.Role == Native // it has no answer
	if check := c.Check; check != nil {
		switch {
		case check.IsWrong():
			c.Notes = slices.Clone(check.Result.Mismatches)
			return Wrong
		case check.Refused:
			c.note("%s", check.Error)
			return Refused
		case check.Error != "":
			c.note("the verifying run failed: %s", check.Error)
			return Failed
		}
		verified = true
	}
	if hurt := c.Hurt; hurt != nil && hurt.Error != "" {
		if c.note("the fault test failed: %s", hurt.Error); hurt.IsWrong() {
			return Wrong
		}
	}
	for _, run := range c.failures {
		c.note("repeat %d failed: %s", run.Repeat, run.Error)
	}
	switch {
	case len(c.Runs) == 0 && len(c.failures) > 0:
		return Failed
	case len(c.Runs) == 0 || !verified:
		return Pending
	}
	return OK
}

// IsWrong reports whether the run was checked, and gave another answer than the reference.
func (r *Run) IsWrong() bool {
	return r.Result != nil && (r.Result.Verified != nil && !*r.Result.Verified || r.Result.BrokeGuarantee())
}

func (c *Cell) addCaveats(run *Run) {
	if !run.Window.Steady {
		c.Unsteady++
	}
	if run.Search != nil && run.Search.Limit == GeneratorLimit {
		c.note("the limit was the generator, not the engine")
	}
	const period = "topology.checkpoint_ms"
	if ms, _ := strconv.ParseFloat(run.Result.Settings[period], 64); c.Guarantee != engine.NoGuarantee && ms > 1000*run.Window.Seconds {
		c.note("its window was shorter than %s, so may hold no checkpoint", period)
	}
	cluster := run.Result.Cluster
	if cluster == nil {
		return
	}
	if c.EngineVersion = cluster.Version; cluster.JVMs.Count < 2 {
		c.InOneJVM = true
		c.note("its records did not cross between two JVMs")
	}
	if cluster.GoLimited {
		c.GoLimited = true
		c.note("%s, not the engine", bench.GoLimitedNote)
	}
}

// relate fills in what depends on other cells.
func relate(cells []*Cell) {
	var usual engine.Guarantee
	for _, c := range cells {
		if usual = cmp.Or(usual, c.Guarantee); c.Status == OK && c.Guarantee != usual {
			c.OtherGuarantee = true
			c.note("its guarantee is %s, and the first cell's is %s", c.Guarantee, usual)
		}
		first := cells[slices.IndexFunc(cells, func(o *Cell) bool { return o.App == c.App && o.Role == c.Role && o.Variant() == c.Variant() })]
		if first != c {
			c.Versus = c.Throughput.Against(first.Throughput)
		}
		for _, base := range cells {
			if base.IsBaselineOf(c.Key) && base.Throughput != nil && c.Throughput != nil {
				c.COST = c.Throughput.Median / base.Throughput.Median
			}
		}
	}
}
