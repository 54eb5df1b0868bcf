package bridge

import (
	"errors"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

// The control channel is a connection from each worker to the submitter. After
// the handshake of door.go, the worker sends a hello and then reports, and the
// submitter sends updates, all as gobs.
const (
	progressEvery   = 10 * time.Millisecond
	countsEvery     = 100 * time.Millisecond
	histogramsEvery = time.Second
	heartbeatEvery  = time.Second
	patience        = 30 * time.Second // of either end with a silent other
)

// lead is how many records a source task may run ahead of the lowest. Half of
// it covers two rounds of progress at 25 million records a second.
const lead = 1 << 20

type hello struct {
	Stage, Index int
	JVM, Version string // an identity, and the engine's version
	WantsStdin   bool   // this connection is only for the submitter's standard input
}

type update struct {
	Now        int64
	Assignment *assignment // once
	View       engine.View
	Resets     int64  // see metrics.Run.Resets
	Grant      *grant // the answer to a report's Claim
	Fault      *engine.Fault
}

type grant struct{ Records int64 }

// report is a worker's news since its last one.
type report struct {
	Now     int64
	Resets  int64
	Ready   bool
	Sent    []milestone
	Reached map[int]reach // by sink
	Pacing  bool
	Claim   int64
	Counts  map[int]*metrics.Counts // by component
	Usage   *usage
	Output  []byte          // for standard output
	Spans   []topology.Span // for the auditor

	Delivery    *engine.Delivery
	Settled     *settled
	Checkpoints int64 // newly complete

	Done    bool
	Failure *failure
}

type milestone struct {
	Below   topology.Place
	Records int64
}

// settled is how far a source task need never go back.
type settled struct {
	Records  int64
	Position []byte // under Patches
}

type reach struct{ Given, Flushed topology.Place }

// usage is a reading of what a worker and its JVM have used so far.
type usage struct {
	At               int64
	Started          bool // the worker knew that the run had
	CPU, JVMCPU      time.Duration
	Awaited          time.Duration // by the Java task
	PeakRSS, JVMRSS  int64
	ClockUncertainty time.Duration
}

// failure is a worker's error.
type failure struct {
	Message string
	Stack   []byte // of a panic
}

func failureOf(err error) *failure {
	f := &failure{Message: err.Error()}
	if panicked, ok := errors.AsType[*task.PanicError](err); ok {
		f.Stack = panicked.Stack
	}
	return f
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() error {
	if f.Stack == nil {
		return nil
	}
	return &task.PanicError{Value: f.Message, Stack: f.Stack}
}
