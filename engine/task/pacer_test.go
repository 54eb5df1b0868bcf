package task

import (
	"math"
	"testing"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

func TestShapesOfferTheirRecordsWhenTheySay(t *testing.T) {
	const start, tasks = 1 << 20, 2
	for _, c := range []struct {
		shape engine.Shape
		want  []float64 // a task's records in each second
	}{
		{engine.Shape{}, []float64{1000, 1000, 1000}},
		{engine.Shape{Curve: engine.Ramp, Period: 4}, []float64{125, 375, 625, 875, 1000, 1000}},
		{engine.Shape{Curve: engine.Burst, Period: 4, Peak: 4}, []float64{4000, 0, 0, 0, 4000, 0}},
		{engine.Shape{Curve: engine.Burst, Period: 2, Peak: 1}, []float64{1000, 1000, 1000}},
		{engine.Shape{Curve: engine.Sine, Period: 4, Peak: 2}, []float64{1637, 1637, 363, 363, 1637}},
		{engine.Shape{Curve: engine.Sine, Period: 2, Peak: 1.5}, []float64{1318, 682, 1318}},
	} {
		p := newPacer(engine.Load{Rate: 1000 * tasks, Shape: c.shape}, tasks, start)
		got, last := make([]float64, len(c.want)), int64(0)
		for i := int64(0); ; i++ {
			due := p.due(i, &topology.Stamp{})
			if due < last {
				t.Fatalf("%+v: record %d is due before the one before it", c.shape, i)
			}
			second := int((due - start + dueGrain) / 1e9)
			if last = due; second >= len(got) {
				break
			}
			got[second]++
		}
		for i := range got {
			if math.Abs(got[i]-c.want[i]) > 1 {
				t.Fatalf("%+v offers %v, want %v", c.shape, got, c.want)
			}
		}
	}
}
