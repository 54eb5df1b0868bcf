// Package metrics records what a run does, and reports it while it runs.
//
// A [Task] holds the [Counts] of one task of one component, and a [Run] holds
// all of them. Engines add to a Task once a batch, never once a tuple; anyone
// may read it meanwhile. Times go into HDR histograms, which merge across tasks
// without loss, so no percentile is ever an average of percentiles. The [Hook]
// writes the figures out periodically. Package bench derives a run's result.
package metrics

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Run is the tasks of all of a run's components, by component and task.
type Run struct {
	Components [][]*Task
	resets     atomic.Int64
}

// Total adds up the tasks of one component.
func (r *Run) Total(component int) Counts {
	var total Counts
	for _, task := range r.Components[component] {
		task.Update(func(c *Counts) { total.Add(c) })
	}
	return total
}

// Tallies adds up the tallies of all components.
func (r *Run) Tallies() []Tally {
	var total Counts
	r.each(func(c *Counts) {
		for _, tally := range c.Tallies {
			total.AddTally(tally)
		}
	})
	return total.Tallies
}

// ResetLatency forgets the latencies so far, at the end of the warm-up.
func (r *Run) ResetLatency() {
	r.resets.Add(1)
	r.each(func(c *Counts) { c.Latency.Reset() })
}

// Resets counts the calls of ResetLatency, so that latencies which another
// process measured before one can be left out.
func (r *Run) Resets() int64 { return r.resets.Load() }

func (r *Run) each(visit func(*Counts)) {
	for _, tasks := range r.Components {
		for _, task := range tasks {
			task.Update(visit)
		}
	}
}

// Task is the record of one task of a component.
type Task struct {
	Component       string
	Number          int // in the topology, from 1
	IsSpout, IsSink bool

	mu     sync.Mutex
	counts Counts
}

// Update calls change with the task's counts, under its lock.
func (t *Task) Update(change func(*Counts)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.counts)
}

// Counts is what a task has done.
type Counts struct {
	Received []int64       // tuples, by input
	Emitted  int64         // tuples, on all streams
	Read     map[int]int64 // a spout's records, by source
	Lag      []int64       // messages left on the server at the end, for each of a spout's sources that knows
	Busy     int64         // ns in its own code
	Digest   uint64        // the sum of the hashes of a sink's results, under --verify
	Tallies  []Tally
	Own      []Own          // a bolt's own metrics, by name
	Faults   map[string]int // failing checks of its own; in a worker's report, those begun less those ended
	Execute  Histogram      // the time for a tuple, as the mean of its batch
	Latency  Histogram      // at a sink, from when each result's record was due
	Complete Histogram      // at a spout under acks, from each tuple's emission to its ack
}

// Rewind forgets all that a task which goes back to a checkpoint will report again. Times stand.
func (c *Counts) Rewind() {
	*c = Counts{Busy: c.Busy, Execute: c.Execute, Latency: c.Latency, Complete: c.Complete}
}

// In returns the tuples received on all inputs.
func (c *Counts) In() int64 {
	var n int64
	for _, received := range c.Received {
		n += received
	}
	return n
}

// Add adds other to c.
func (c *Counts) Add(other *Counts) {
	for len(c.Received) < len(other.Received) {
		c.Received = append(c.Received, 0)
	}
	for input, n := range other.Received {
		c.Received[input] += n
	}
	for source, n := range maps.All(other.Read) {
		if c.Read == nil {
			c.Read = map[int]int64{}
		}
		c.Read[source] += n
	}
	for _, tally := range other.Tallies {
		c.AddTally(tally)
	}
	for _, own := range other.Own {
		c.AddOwn(own)
	}
	for fault, change := range other.Faults {
		c.AddFault(fault, change)
	}
	c.Lag = append(c.Lag, other.Lag...)
	c.Emitted += other.Emitted
	c.Busy += other.Busy
	c.Digest += other.Digest
	c.Execute.Merge(&other.Execute)
	c.Latency.Merge(&other.Latency)
	c.Complete.Merge(&other.Complete)
}

// AddFault counts the start or the end of a fault.
func (c *Counts) AddFault(fault string, change int) {
	if c.Faults == nil {
		c.Faults = map[string]int{}
	}
	if c.Faults[fault] += change; c.Faults[fault] == 0 {
		delete(c.Faults, fault)
	}
}

// Tally is a count of something that a run reports, with its first few examples.
type Tally struct {
	Name     string   `json:"name"`
	Count    int64    `json:"count"`
	Examples []string `json:"examples,omitempty"`
	Advice   string   `json:"advice,omitempty"`
	Events   bool     `json:"events,omitempty"` // it counts no lines or records
}

const maxExamples = 5

// AddTally adds to the tally of that name.
func (c *Counts) AddTally(more Tally) {
	i := slices.IndexFunc(c.Tallies, func(t Tally) bool { return t.Name == more.Name })
	if i < 0 {
		i, c.Tallies = len(c.Tallies), append(c.Tallies, Tally{Name: more.Name, Advice: more.Advice, Events: more.Events})
	}
	tally := &c.Tallies[i]
	tally.Count += more.Count
	for _, example := range more.Examples {
		if len(tally.Examples) < maxExamples && !slices.Contains(tally.Examples, example) {
			tally.Examples = append(tally.Examples, example)
		}
	}
}
