package generator

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

var (
	devices   = config.Int("generator.devices", 54, config.Between(1, MaxKeys), "the number of devices")
	spikeProb = config.Float("generator.spike_prob", 0.02, config.Between(0, 1), "the chance that a reading is a spike")
)

func init() {
	Register(config.Part{
		Name:     "SensorGenerator",
		Summary:  "rounds of readings about each device's level, with planted spikes; 1,000,000 of them as a rule",
		Settings: []config.Declared{devices, spikeProb, EvenSkew},
	}, newSensors)
}

const sensorRound = 31_000 // ms

func newSensors(cfg config.Scope) Generator[record.Reading] {
	fixed, spikes := Fixed(cfg), spikeProb.Get(cfg)
	levels := make([]record.Reading, devices.Get(cfg))
	for i := range levels {
		levels[i] = record.Reading{DeviceID: strconv.Itoa(i + 1), Value: 18 + 8*fixed.Float64()}
	}
	keys := NewKeys(cfg, len(levels))
	return Generator[record.Reading]{UsualCount: 1_000_000, Start: func(task Task) func(*record.Reading) bool {
		device, now := 0, record.Time(time.Date(2004, 2, 28, 0, 0, 0, 0, time.UTC).UnixMilli())
		return func(r *record.Reading) bool {
			level := &levels[keys.Turn(task.Rand, device)]
			value := level.Value * (1 + deviation(task.Rand, spikes))
			*r = record.Reading{DeviceID: level.DeviceID, Timestamp: now, Value: math.Round(value*1e4) / 1e4}
			if device++; device == len(levels) {
				device, now = 0, now+sensorRound
			}
			return true
		}
	}}
}

// deviation returns a reading's distance from its level, as a share of it.
func deviation(r *rand.Rand, spikes float64) float64 {
	if r.Float64() >= spikes {
		return 0.005 * r.NormFloat64()
	}
	return (0.1 + 0.2*r.Float64()) * float64(1-2*r.IntN(2))
}
