package engine

import (
	"sync/atomic"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine/checkpoint"
)

// Guarantee is what a run promises of its results when a task dies.
type Guarantee string

// The guarantees, from weakest to strongest.
const (
	NoGuarantee Guarantee = "none"
	AtLeastOnce Guarantee = "at-least-once" // no record is lost, but one may count twice
	ExactlyOnce Guarantee = "exactly-once"  // each record counts once in all state, and in a file sink's file
)

var (
	// GuaranteeSetting holds a run's [Guarantee].
	GuaranteeSetting = config.Choice("topology.guarantee", []string{string(NoGuarantee), string(AtLeastOnce), string(ExactlyOnce)},
		"what is promised when a task dies; `--guarantee` sets it").Unprefixed()
	checkpointEvery = config.Int("topology.checkpoint_ms", 1000, config.Between(10, 86_400_000),
		"milliseconds between checkpoints, embedded and on Flink, under a guarantee").Unprefixed()
)

// Recoverer is an Engine that gives guarantees and takes faults.
type Recoverer interface {
	Engine
	// Refuses returns why it cannot give the guarantee, or nil.
	Refuses(Guarantee) error
}

// FaultKind is a way to hurt a run.
type FaultKind string

// The kinds of fault.
const (
	Kill  FaultKind = "kill"  // a worker dies, and nothing of it is flushed or saved
	Pause FaultKind = "pause" // a worker does nothing for a while
	Stall FaultKind = "stall" // a sink takes nothing for a while
)

// Fault is something that is to befall one task.
type Fault struct {
	Kind        FaultKind
	Stage, Task int
	Sink        int           // the node, of a Stall
	Length      time.Duration // of a Pause or Stall
}

// Strike asks an engine for a fault.
type Strike struct {
	Fault
	// Struck is called once the fault has taken effect and the Board shows all that came before, and before any recovery.
	Struck func()
}

// Delivery is results that a sink has flushed.
type Delivery struct {
	Hashes []uint64 // see topology.Digester.Hashes
	Worst  int64    // the highest of their latencies, in ns
}

// Recovery is what a run needs to meet faults, and what it has done about them.
type Recovery struct {
	// Strikes and Delivered are set in a fault test. Any goroutine may call Delivered.
	Strikes   chan Strike
	Delivered func(Delivery)

	// Folder is for the checkpoints of an engine that has no place of its own for them.
	Folder *checkpoint.Folder
	// Suspend, once closed, has such an engine take a last checkpoint and return, with the input not ended.
	Suspend chan struct{}

	Checkpoints, FailedCheckpoints, Restarts atomic.Int64
	Resumed                                  atomic.Int64 // records that an earlier process had emitted
	Suspended                                atomic.Bool
}
