package linearroad

import (
	"math"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

const mostExpressways = 10000

var (
	expressways = config.Int("generator.expressways", 1, config.Between(1, mostExpressways), "the number of expressways, L")
	duration    = config.Int("generator.seconds", 0, config.Between(0, math.MaxInt32), "seconds of traffic, 0 for no end")
)

func init() {
	generator.Register(config.Part{
		Name:     "LinearRoadGenerator",
		Summary:  "traffic that builds up over three hours, with congestion, accidents and queries",
		Settings: []config.Declared{expressways, duration},
	}, newTraffic)
}

// newTraffic goes second by second. Each expressway has its own draws and
// belongs to one task, so its traffic is the same whatever the number of tasks.
func newTraffic(cfg config.Scope) generator.Generator[record.RoadEvent] {
	total, seconds, seed := expressways.Get(cfg), int64(duration.Get(cfg)), generator.Seed.Get(cfg)
	return generator.Generator[record.RoadEvent]{Finite: seconds > 0, MaxTasks: total, Start: func(task generator.Task) func(*record.RoadEvent) bool {
		var roads []*expressway
		for xway := task.Index; xway < total; xway += task.Tasks {
			roads = append(roads, &expressway{number: int32(xway), total: int32(total), rand: generator.Sequence(seed, uint64(xway))})
		}
		var events []record.RoadEvent // of one expressway and second
		var turn, given int
		var now int64
		return func(e *record.RoadEvent) bool {
			if given == len(events) {
				if now == seconds && seconds > 0 {
					return false
				}
				events, given = roads[turn].simulate(now, events[:0]), 0
				if turn++; turn == len(roads) {
					turn, now = 0, now+1
				}
			}
			*e, given = events[given], given+1
			return true
		}
	}}
}
