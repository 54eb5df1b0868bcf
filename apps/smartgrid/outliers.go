package smartgrid

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// A second is judged if it has a load. Its three steps follow one another a millisecond apart:
//
//	s         the loads of s − W leave the window, and those of s enter it
//	s + 1 ms  the medians are taken
//	s + 2 ms  the houses are judged

// window is W, in seconds.
type window int64

// held is a load in the window, until a time in ms.
type held struct {
	value float64
	until int64
}

var late = &topology.Tally{Name: "loads left out as out of order", Advice: "the input must be sorted by time"}

// admit counts late loads for the predictors too.
func (w window) admit(r *record.PlugReading, loads *[]held, out *topology.Out[Change]) {
	switch {
	case isTimelyLoad(r, out.Context):
		until := out.Time() + int64(w)*second
		*loads = append(*loads, held{value: r.Value, until: until})
		out.Emit(Change{Plug: r.Plug, Value: r.Value, Added: true})
		out.SetTimer(until)
	case r.Property == record.PlugLoad:
		out.Count(late)
	}
	if len(*loads) == 0 {
		out.Drop()
	}
}

// expire leaves the window as it is once the input has ended, for no later second is judged.
func (w window) expire(plug record.Plug, loads *[]held, out *topology.Out[Change]) {
	if out.PastEnd() {
		return
	}
	for ; len(*loads) > 0 && (*loads)[0].until <= out.Time(); *loads = (*loads)[1:] {
		out.Emit(Change{Plug: plug, Value: (*loads)[0].value})
	}
	if len(*loads) == 0 {
		out.Drop()
	} else {
		out.SetTimer((*loads)[0].until)
	}
}

func (c *Change) applyTo(values *bolt.Median) {
	if c.Added {
		values.Add(c.Value)
	} else {
		values.Remove(c.Value)
	}
}

func changeAll(c *Change, values *bolt.Median, out *topology.Out[GlobalMedian]) {
	if c.applyTo(values); c.Added {
		out.SetTimer(out.Time() + 1)
	}
}

func reportAll(_ topology.Whole, values *bolt.Median, out *topology.Out[GlobalMedian]) {
	out.Emit(GlobalMedian{Second: out.Time() / second, Median: values.Value()})
}

func changePlug(c *Change, values *bolt.Median, out *topology.Out[PlugMedian]) {
	c.applyTo(values)
	out.SetTimer(out.Time() + 1)
}

func reportPlug(plug record.Plug, values *bolt.Median, out *topology.Out[PlugMedian]) {
	if values.Len() == 0 {
		out.Emit(PlugMedian{Plug: plug, None: true})
		out.Drop()
	} else {
		out.Emit(PlugMedian{Plug: plug, Median: values.Value()})
	}
}

// standing is the medians of a house's plugs in the window, and its percentage at the last judged second.
type standing struct {
	medians    plugList[float64]
	percentage float64
	judged     bool
}

func keepGlobal(m, latest *GlobalMedian, out *topology.Out[Outliers]) {
	*latest = *m
	out.SetTimer(out.Time() + 1)
}

func keepPlug(m *PlugMedian, house *standing, _ *topology.Out[Outliers]) {
	if m.None {
		house.medians.remove(m.Plug)
	} else {
		*house.medians.of(m.Plug) = m.Median
	}
}

func (w window) judge(global *GlobalMedian, out *topology.Out[Outliers]) {
	for id, house := range topology.Keys[int64, standing](out.Context) {
		if len(house.medians.values) == 0 {
			out.Drop()
		} else if percentage := percentAbove(house.medians.values, global.Median); !house.judged || percentage != house.percentage {
			house.percentage, house.judged = percentage, true
			out.Emit(Outliers{WindowStart: global.Second - int64(w), WindowEnd: global.Second, HouseID: id, Percentage: percentage})
		}
	}
}

func percentAbove(values []float64, limit float64) float64 {
	above := 0
	for _, value := range values {
		if value > limit {
			above++
		}
	}
	return float64(100*above) / float64(len(values))
}
