// Package generator makes seeded records.
//
// A [Generator] is registered by name for one type of record, and a spout's
// <prefix>.spout.generator setting chooses among those of its type. The same
// settings always give the same records: a generator reads no clock, and draws
// only from the random sequences that it is handed.
package generator

import (
	"math/rand/v2"

	"github.com/millrace-bench/millrace/config"
)

// Generator makes the records of one spout. What its tasks share is made once, and only read.
type Generator[R any] struct {
	// Start begins one task's sequence. Each call of next overwrites all of the
	// record, and reports whether there was one. The spout counts them.
	Start func(task Task) (next func(record *R) bool)
	// UsualCount is the number of records where neither the settings nor the command set a limit; 0 for no end.
	UsualCount int
	// Recount, if set, turns the value of generator.count into this spout's
	// number of records, which may be 0, and says whether that limit holds.
	Recount func(count int) (records int, limited bool)
	// Finite says that the sequence ends by itself.
	Finite bool
	// MaxTasks, if above 0, is the most tasks that its records can be shared among.
	MaxTasks int
}

// Task is one task of a generator spout.
type Task struct {
	Index, Tasks int
	Rand         *rand.Rand // its own: no other task or spout has the same draws
}

// The settings of every generator.
var (
	Seed  = config.Seed("generator.seed", "the seed")
	Count = config.Int("generator.count", 0, config.From(0), "the number of records, 0 for no end; some generators have a usual count of their own")
)

// NewTask returns a task of the topology's spout number spout.
func NewTask(cfg config.Scope, spout, index, tasks int) Task {
	return Task{Index: index, Tasks: tasks, Rand: Sequence(Seed.Get(cfg), uint64(spout+1)<<32|uint64(index))}
}

// Fixed returns the draws for what all tasks and spouts must agree on, such as a vocabulary.
func Fixed(cfg config.Scope) *rand.Rand { return Sequence(Seed.Get(cfg), 0) }

// Sequence returns one of a seed's many random sequences, by PCG.
func Sequence(seed, number uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, number)) }

// New makes a generator from its spout's settings.
type New[R any] func(cfg config.Scope) Generator[R]

// Generators holds the generators, each as a [New].
var Generators config.Registry

// Register adds a generator of R. Call it from an init function.
func Register[R any](part config.Part, build New[R]) { Generators.Add(part, build) }
