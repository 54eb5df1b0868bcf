package machineoutlier

import (
	"fmt"
	"math/rand/v2"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
)

var (
	machines    = config.Int("generator.num_machines", 100, config.Between(1, generator.MaxKeys), "the number of machines")
	outlierProb = config.Float("generator.outlier_prob", 0.001, config.Between(0, 1), "the chance, each round, that a healthy machine goes wrong")
)

func init() {
	generator.Register(config.Part{
		Name:     "MachineMetadataGenerator",
		Summary:  "a reading of each machine a second, with planted faults of 30 seconds",
		Settings: []config.Declared{machines, outlierProb, generator.EvenSkew},
	}, newGenerator)
}

// bell is a Gaussian measure that is clipped to lie from 0 to its top.
type bell struct{ mean, deviation, top float64 }

type condition struct{ cpu, memory bell }

var (
	healthy = condition{cpu: bell{0.4, 0.03, 1}, memory: bell{50, 3, 100}}
	faulty  = condition{cpu: bell{0.95, 0.02, 1}, memory: bell{95, 2, 100}}
)

const faultLasts = 30 // rounds

// draw returns a measure that Google's format can hold exactly.
func (b *bell) draw(r *rand.Rand) float64 {
	measure := min(max(b.mean+float64(b.deviation*r.NormFloat64()), 0), b.top)
	return sixDecimals(measure/googleFactor) * googleFactor
}

func newGenerator(cfg config.Scope) generator.Generator[record.MachineUsage] {
	ids, faults := make([]string, machines.Get(cfg)), outlierProb.Get(cfg)
	for i := range ids {
		n := i + 1
		ids[i] = fmt.Sprintf("%d.%d.%d.%d", 10+n>>24, n>>16&255, n>>8&255, n&255)
	}
	keys := generator.NewKeys(cfg, len(ids))
	return generator.Generator[record.MachineUsage]{Start: func(task generator.Task) func(*record.MachineUsage) bool {
		faultLeft := make([]uint8, len(ids))
		machine, now := 0, record.Time(0)
		return func(u *record.MachineUsage) bool {
			who := keys.Turn(task.Rand, machine)
			left, state := &faultLeft[who], &healthy
			if *left == 0 && task.Rand.Float64() < faults {
				*left = faultLasts
			}
			if *left > 0 {
				*left, state = *left-1, &faulty
			}
			*u = record.MachineUsage{ID: ids[who], Timestamp: now, CPU: state.cpu.draw(task.Rand), Memory: state.memory.draw(task.Rand)}
			if machine++; machine == len(ids) {
				machine, now = 0, now+1000
			}
			return true
		}
	}}
}
