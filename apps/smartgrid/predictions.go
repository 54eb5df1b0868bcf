package smartgrid

import (
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// mean is a plug's values in a slice.
type mean struct{ sum, count float64 }

func (m mean) load() float64 { return m.sum / m.count }

// subjects visits what a predictor forecasts for a house, each with its load in the open slice.
type subjects func(means *plugList[mean], visit func(subject record.Plug, load float64))

func eachPlug(means *plugList[mean], visit func(record.Plug, float64)) {
	for i, plug := range means.plugs {
		visit(plug, means.values[i].load())
	}
}

func wholeHouse(means *plugList[mean], visit func(record.Plug, float64)) {
	if len(means.plugs) == 0 {
		return
	}
	var load float64
	for _, m := range means.values {
		load += m.load()
	}
	visit(record.Plug{HouseID: means.plugs[0].HouseID, HouseholdID: -1, PlugID: -1}, load)
}

// usage is a house's open slice, which is the last one that had a load, and the loads of those before it.
type usage struct {
	slice   int64
	means   plugList[mean]
	history map[habit][]pastLoad // oldest first
}

// habit is a house or a plug at a time of day, in slices.
type habit struct {
	subject record.Plug
	slice   int64
}

type pastLoad struct {
	day  int64 // since 1970
	load float64
}

type predictor struct {
	subjects      subjects
	period, slice int64 // ms
	slicesADay    int64
	days          int64
}

func newPredictor(cfg config.Scope, frequency config.Setting[int], of subjects) *predictor {
	length := int64(sliceLength.Get(cfg))
	if day%length != 0 {
		sliceLength.Fail(cfg, "want a number that divides %d", day)
	}
	return &predictor{
		subjects: of, period: 2 * int64(frequency.Get(cfg)) * second, slice: length * second,
		slicesADay: day / length, days: int64(historyDays.Get(cfg)),
	}
}

func (p *predictor) measure(r *record.PlugReading, u *usage, out *topology.Out[Prediction]) {
	if !isTimelyLoad(r, out.Context) {
		return
	}
	if slice := out.Time() / p.slice; slice != u.slice {
		p.remember(u)
		u.means.clear()
		u.slice = slice
	}
	m := u.means.of(r.Plug)
	m.sum, m.count = m.sum+r.Value, m.count+1
	out.SetTimer(out.NextMultiple(p.period))
}

// remember adds the open slice to the history, and forgets what no later forecast can use.
func (p *predictor) remember(u *usage) {
	if p.days == 0 {
		return
	}
	if u.history == nil {
		u.history = map[habit][]pastLoad{}
	}
	today, timeOfDay := u.slice/p.slicesADay, u.slice%p.slicesADay
	p.subjects(&u.means, func(subject record.Plug, load float64) {
		h := habit{subject, timeOfDay}
		useful := slices.DeleteFunc(u.history[h], func(past pastLoad) bool { return today-past.day >= p.days })
		u.history[h] = append(useful, pastLoad{day: today, load: load})
	})
}

// predict forecasts the slice after next, for as long as the second before the timer is in the open slice.
func (p *predictor) predict(_ int64, u *usage, out *topology.Out[Prediction]) {
	if (out.Time()-second)/p.slice != u.slice {
		return
	}
	target, loads := u.slice+2, topology.Scratch[[]float64](out.Context)
	p.subjects(&u.means, func(subject record.Plug, load float64) {
		*loads = p.appendHistory((*loads)[:0], u, subject, target)
		out.Emit(Prediction{Timestamp: target * p.slice / second, Plug: subject, Load: forecast(load, *loads)})
	})
	if !out.PastEnd() {
		out.SetTimer(out.Time() + p.period)
	}
}

// appendHistory appends the subject's loads at the target slice's time of day, on the days before.
func (p *predictor) appendHistory(loads []float64, u *usage, subject record.Plug, target int64) []float64 {
	for _, past := range u.history[habit{subject, target % p.slicesADay}] {
		if target/p.slicesADay-past.day <= p.days {
			loads = append(loads, past.load)
		}
	}
	return loads
}

// forecast is halfway between the load and the median of the history, if there is any. It sorts the history.
func forecast(load float64, history []float64) float64 {
	n := len(history)
	if n == 0 {
		return load
	}
	slices.Sort(history)
	return (load + float64((history[(n-1)/2]+history[n/2])/2)) / 2
}
