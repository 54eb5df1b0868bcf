// Package spikedetection answers: which readings lie far from their sensor's recent average?
//
// One keyed, stateful step is followed by a stateless filter. Its usual input
// is the Intel Berkeley Research Lab's sensor data.
//
//	spout -device_id-> movingAverageBolt -> spikeDetectorBolt -> sink
package spikedetection

import (
	"math"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	window    = config.Int("moving_average.window", 1000, config.From(1), "readings in a device's window")
	threshold = config.Float("spike_detector.threshold", 0.03, config.From(0), "the allowed distance from the average, as a share of it")
)

func init() {
	topology.Register(topology.App{
		Name:     "spike-detection",
		Prefix:   "sd",
		Summary:  "reports sensor readings that lie far from their moving average",
		Settings: []config.Declared{window, threshold},
		Wire:     wire,
	})
}

// Averaged is a reading with the average of its device's window, itself included.
type Averaged struct {
	DeviceID      string  `json:"device_id"`
	MovingAverage float64 `json:"moving_average"`
	Value         float64 `json:"value"`
}

// Spike is a reading that lies too far from its average.
type Spike struct {
	Averaged
	Message string `json:"message"`
}

var (
	input    = spout.Spec{Parser: "SensorParser", Generator: "SensorGenerator"}
	averager = topology.Component{Name: "movingAverageBolt", Threads: "moving_average", Ordered: true}
	detector = topology.Component{Name: "spikeDetectorBolt", Threads: "spike_detector"}

	byDevice = topology.Field[record.Reading, string]("device_id")
)

func wire(t *topology.Topology) {
	readings := spout.From[record.Reading](t, input)
	averaged := topology.Bolt(averager, topology.Fields(readings, byDevice, average(window.Get(t.Config))))
	spikes := topology.Bolt(detector, topology.Shuffle(averaged, detect(threshold.Get(t.Config))))
	sink.To(sink.Spec{}, spikes)
}

// movingAverage is a device's last values and their running sum.
type movingAverage struct {
	values bolt.Window[float64]
	sum    float64
	zeros  int // among the latest values, in a row
}

// average subtracts before it adds, and clears the sum of a window of zeros,
// where left-over rounding would make every 0 a spike.
//
// Go inlines nothing into a closure whose maker was itself inlined, and a
// method value costs a second call. Either is a tenth of this application's time.
//
//go:noinline
func average(size int) func(*record.Reading, *movingAverage, *topology.Out[Averaged]) {
	return func(r *record.Reading, m *movingAverage, out *topology.Out[Averaged]) {
		oldest, _ := m.values.Push(r.Value, size)
		sum := m.sum - oldest + r.Value
		if r.Value != 0 {
			m.zeros = 0
		} else if m.zeros++; m.zeros >= m.values.Len() {
			sum = 0
		}
		m.sum = sum
		out.Emit(Averaged{DeviceID: r.DeviceID, MovingAverage: sum / float64(m.values.Len()), Value: r.Value})
	}
}

// detect passes a reading on if |value − average| > threshold × |average|.
//
//go:noinline
func detect(threshold float64) func(*Averaged, *topology.Out[Spike]) {
	return func(a *Averaged, out *topology.Out[Spike]) {
		if math.Abs(a.Value-a.MovingAverage) > threshold*math.Abs(a.MovingAverage) {
			out.Emit(Spike{Averaged: *a, Message: "spike detected"})
		}
	}
}
