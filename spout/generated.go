package spout

import (
	"io"
	"math"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/topology"
)

const generatorClass = "GeneratorSpout"

func init() {
	RegisterGenerated(config.Part{Name: generatorClass, Aliases: []string{"GeneratorSource"}, Summary: "emits the records of a generator"})
}

// RegisterGenerated adds a class that stands for the spout's generator. Call it from an init function.
func RegisterGenerated(part config.Part) { Classes.Add(part, class{generated: true}) }

// replayCount is how many records of an endless generator --replay keeps.
const replayCount = 1_000_000

func generated[R any](setup *Setup) supply[R] {
	cfg := setup.Config
	part, build, ok := config.Choose[generator.New[R]](&generator.Generators, cfg, GeneratorName, setup.Spec.Generator)
	if !ok {
		return supply[R]{tasks: 1}
	}
	g, tasks := build(cfg), threads.Get(cfg)
	if setup.Topology.Options.Generate {
		tasks = 1
	} else if g.MaxTasks > 0 && tasks > g.MaxTasks {
		tasks = threads.Settle(cfg, g.MaxTasks)
	}
	count, limited := countOf(g, setup)
	s := supply[R]{plugins: generatorClass + ", " + part.Name, tasks: tasks}
	s.Endless, s.Made = !limited && !g.Finite, true
	s.open = func(env topology.Env) (reader[R], error) {
		share := math.MaxInt
		if limited {
			share = count / tasks
			if env.Task < count%tasks {
				share++
			}
		}
		return newMaker(env, g.Start(generator.NewTask(cfg, setup.Number, env.Task, tasks)), share), nil
	}
	return s
}

// countOf returns how many records the spout's tasks make together, if there is a limit.
func countOf[R any](g generator.Generator[R], setup *Setup) (count int, limited bool) {
	options := setup.Topology.Options
	count, set := generator.Count.Lookup(setup.Config)
	if !set && (!options.Bounded || options.Replay) {
		count = g.UsualCount
	}
	if count == 0 && options.Replay && !g.Finite {
		count = replayCount
	}
	if g.Recount != nil {
		return g.Recount(count)
	}
	return generator.Count.Settle(setup.Config, count), count > 0
}

// OpenRecords starts a spout's one sequence of records, which must end. Each
// call of next fills in a record, and reports whether there was one.
type OpenRecords[R any] func(env topology.Env) (next func(record *R) bool, err error)

// RegisterRecords adds a class that makes records of type R without a parser. Call it from an init function.
func RegisterRecords[R any](part config.Part, build func(*Setup) OpenRecords[R]) {
	Classes.Add(part, class{records: build})
}

func made[R any](setup *Setup, registered any) supply[R] {
	build, ok := registered.(func(*Setup) OpenRecords[R])
	if !ok {
		className.Fail(setup.Config, "which makes another application's records")
		return supply[R]{tasks: 1}
	}
	open := build(setup)
	return supply[R]{tasks: 1, open: func(env topology.Env) (reader[R], error) {
		next, err := open(env)
		return newMaker(env, next, math.MaxInt), err
	}}
}

func silent[R any]() supply[R] {
	return supply[R]{plugins: "nothing", tasks: 1, open: func(env topology.Env) (reader[R], error) { return newMaker[R](env, nil, 0), nil }}
}

// maker is the reader of a sequence of records.
type maker[R any] struct {
	env   topology.Env
	make  func(*R) bool
	left  int
	block block[R]
}

func newMaker[R any](env topology.Env, next func(*R) bool, count int) *maker[R] {
	return &maker[R]{env: env, make: next, left: count, block: block[R]{records: make([]R, env.BatchSize)}}
}

func (m *maker[R]) next(limit int) (*block[R], error) {
	m.block.readAt = m.env.Now()
	records := m.block.records[:min(limit, m.left)]
	m.left -= len(records)
	for i := range records {
		if !m.make(&records[i]) {
			records, m.left = records[:i], 0
			break
		}
	}
	if m.block.records = records; len(records) == 0 {
		return nil, io.EOF
	}
	return &m.block, nil
}

func (m *maker[R]) close() error { return nil }
