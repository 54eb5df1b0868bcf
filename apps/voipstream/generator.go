package voipstream

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

var (
	population = config.Int("generator.population", 10000, config.Between(20, generator.MaxKeys), "telephone numbers, of which one in 500 is a telemarketer's")
	errorProb  = config.Float("generator.error_prob", 0.05, config.Between(0, 1), "the chance that a call fails")
)

func init() {
	generator.Register(config.Part{
		Name:     "CDRGenerator",
		Summary:  "calls of people, mostly to their neighbours, and of telemarketers, to anyone",
		Settings: []config.Declared{population, errorProb, generator.EvenSkew},
	}, newCalls)
}

const msBetweenCalls = 8_640_000 // of one number: ten calls a day

func newCalls(cfg config.Scope) generator.Generator[record.Call] {
	n, failures := population.Get(cfg), errorProb.Get(cfg)
	numbers, marketers := newNumbers(generator.Fixed(cfg), n), (n+499)/500
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	callers := generator.NewKeys(cfg, n-marketers)
	return generator.Generator[record.Call]{Start: func(task generator.Task) func(*record.Call) bool {
		i := int64(task.Index)
		return func(c *record.Call) bool {
			caller, callee, seconds := drawCall(task.Rand, callers, n-marketers, marketers)
			*c = record.Call{
				Caller: numbers[caller], Callee: numbers[callee], Timestamp: record.Time(start + i*msBetweenCalls/int64(n)),
				Duration: int32(seconds), Established: task.Rand.Float64() >= failures,
			}
			i += int64(task.Tasks)
			return true
		}
	}}
}

// newNumbers returns n numbers of 11 digits. Each is drawn from a range of its own, so they differ.
func newNumbers(r *rand.Rand, n int) []string {
	const first int64 = 1e10
	var arena topology.Arena
	numbers, width, digits := make([]string, n), first/int64(n), make([]byte, 11)
	for i := range numbers {
		numbers[i] = arena.Text(strconv.AppendInt(digits[:0], first+int64(i)*width+r.Int64N(width), 10))
	}
	return numbers
}

// drawCall numbers the people from 0, in a ring, and the telemarketers after them.
func drawCall(r *rand.Rand, callers generator.Keys, people, marketers int) (caller, callee, seconds int) {
	if r.IntN(20) == 0 {
		return people + r.IntN(marketers), r.IntN(people), r.IntN(21)
	}
	var ahead int
	if r.IntN(10) == 0 {
		ahead = 1 + r.IntN(people-1)
	} else {
		ahead = people + [...]int{-5, -4, -3, -2, -1, 1, 2, 3, 4, 5}[r.IntN(10)]
	}
	caller = callers.Draw(r)
	return caller, (caller + ahead) % people, r.IntN(301)
}
