// Package smartgrid answers: what share of each house's plugs draw unusually
// much power, and what will each house and plug draw soon?
//
// These are the two queries of the DEBS 2014 Grand Challenge, on readings of
// smart plugs. The first compares each plug's median over a sliding window with
// the median of all. The second forecasts from the same time on earlier days.
//
//	spout -plug-> slidingWindow -global-> globalMedianCalculator ------all-> outlierDetector -> outlierSink
//	     |                      \-plug--> plugMedianCalculator ---house_id-/
//	     |-house_id-> houseLoadPredictor -house_id-> predictionSink
//	     \-house_id-> plugLoadPredictor --house_id-/
package smartgrid

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	seconds        = config.Between(1, 1e12)
	windowLength   = config.Int("sliding_window.length", 3600, seconds, "seconds in the window")
	sliceLength    = config.Int("slice.length", 60, config.Between(1, day/3), "seconds in a slice; it must divide 86400")
	houseFrequency = config.Int("house_load.frequency", 15, seconds, "half the seconds between forecasts for houses")
	plugFrequency  = config.Int("plug_load.frequency", 15, seconds, "half the seconds between forecasts for plugs")
	historyDays    = config.Int("history.days", 30, config.From(0), "days that a forecast looks back")
)

func init() {
	topology.Register(topology.App{
		Name:     "smart-grid",
		Prefix:   "sg",
		Summary:  "finds houses whose plugs draw more than the median, and forecasts loads",
		Settings: []config.Declared{windowLength, sliceLength, houseFrequency, plugFrequency, historyDays},
		Wire:     wire,
	})
}

// Change is a load that enters or leaves the window.
type Change struct {
	record.Plug
	Value float64 `json:"value"`
	Added bool    `json:"added"`
}

// GlobalMedian is the median of all loads in the window that ends with a second.
type GlobalMedian struct {
	Second int64   `json:"second"`
	Median float64 `json:"median"`
}

// PlugMedian is the median of a plug's loads in the window, unless it has none.
type PlugMedian struct {
	record.Plug
	Median float64 `json:"median"`
	None   bool    `json:"none"`
}

// Outliers is the percentage of a house's plugs whose median is above the global one. Times are in seconds.
type Outliers struct {
	WindowStart int64   `json:"window_start"`
	WindowEnd   int64   `json:"window_end"`
	HouseID     int64   `json:"house_id"`
	Percentage  float64 `json:"outlier_percentage"`
}

// Prediction is the load, in W, that is forecast for the slice that starts at a
// second. For a whole house, the household and the plug are −1.
type Prediction struct {
	Timestamp int64 `json:"timestamp"`
	record.Plug
	Load float64 `json:"predicted_load"`
}

var (
	input          = spout.Spec{Parser: "SmartPlugParser", Generator: "SmartPlugGenerator"}
	slidingWindow  = topology.Component{Name: "slidingWindow", Threads: "sliding_window", Ordered: true}
	globalMedian   = topology.Component{Name: "globalMedianCalculator", Threads: "global_median", Ordered: true}
	plugMedian     = topology.Component{Name: "plugMedianCalculator", Threads: "plug_median", Ordered: true}
	detector       = topology.Component{Name: "outlierDetector", Threads: "outlier_detector", Ordered: true}
	housePredictor = topology.Component{Name: "houseLoadPredictor", Threads: "house_load", Ordered: true}
	plugPredictor  = topology.Component{Name: "plugLoadPredictor", Threads: "plug_load", Ordered: true}

	byPlug           = topology.By("plug", func(r *record.PlugReading) record.Plug { return r.Plug })
	byChangedPlug    = topology.By("plug", func(c *Change) record.Plug { return c.Plug })
	byHouse          = topology.Field[record.PlugReading, int64]("house_id")
	byMedianHouse    = topology.Field[PlugMedian, int64]("house_id")
	byPredictedHouse = topology.Field[Prediction, int64]("house_id")
)

func wire(t *topology.Topology) {
	w := window(windowLength.Get(t.Config))
	houses, plugs := newPredictor(t.Config, houseFrequency, wholeHouse), newPredictor(t.Config, plugFrequency, eachPlug)

	readings := spout.From[record.PlugReading](t, input)

	changes := topology.Bolt(slidingWindow, topology.Fields(readings, byPlug, w.admit), topology.OnTimer(w.expire))
	globals := topology.Bolt(globalMedian, topology.Global(changes, changeAll), topology.OnTimer(reportAll))
	medians := topology.Bolt(plugMedian, topology.Fields(changes, byChangedPlug.Kept(), changePlug), topology.OnTimer(reportPlug))
	outliers := topology.Bolt(detector,
		topology.Broadcast(globals, keepGlobal), topology.Fields(medians, byMedianHouse, keepPlug), topology.OnSharedTimer(w.judge))

	houseLoads := topology.Bolt(housePredictor, topology.Fields(readings, byHouse, houses.measure), topology.OnTimer(houses.predict))
	plugLoads := topology.Bolt(plugPredictor, topology.Fields(readings, byHouse, plugs.measure), topology.OnTimer(plugs.predict))

	sink.To(sink.Spec{Name: "outlierSink", Key: "outlier"}, outliers)
	sink.ByKey(sink.Spec{Name: "predictionSink", Key: "prediction"}, byPredictedHouse.Kept(), houseLoads, plugLoads)
}

const (
	second = 1000  // ms
	day    = 86400 // seconds
)

// isTimelyLoad reports whether a reading is a load, and not below its stream time.
func isTimelyLoad(r *record.PlugReading, c *topology.Context) bool {
	return r.Property == record.PlugLoad && int64(r.Timestamp) >= c.Time()
}
