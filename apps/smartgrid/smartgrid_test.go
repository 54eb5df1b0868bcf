package smartgrid_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	_ "github.com/millrace-bench/millrace/apps/smartgrid"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/testkit"
)

type load struct {
	record.Plug
	second int64
	value  float64
}

// The window is an hour, slices are six hours, and periods four; forecasts look back two days.
const testWindow, testSlice, testPeriod, testDays, day = 3600, 21600, 14400, 2, 86400

// The slow functions below work each result out from all loads, with no state or timer.
func TestRandomLoadsGiveTheResultsOfTheDefinition(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		var loads []load
		var text strings.Builder
		for now := int64(0); now < 5*day; now += 600 * r.Int64N(2) * r.Int64N(1<<r.IntN(6)) {
			l := load{record.Plug{HouseID: r.Int64N(3), HouseholdID: r.Int64N(2), PlugID: r.Int64N(2)}, now, float64(r.IntN(9))}
			loads = append(loads, l)
			fmt.Fprintf(&text, "0,%d,%v,1,%d,%d,%d\n", l.second, l.value, l.PlugID, l.HouseholdID, l.HouseID)
		}
		settings := fmt.Sprintf("sg.sliding_window.length=%d sg.slice.length=%d sg.house_load.frequency=%d sg.plug_load.frequency=%[3]d sg.history.days=%d",
			testWindow, testSlice, testPeriod/2, testDays)
		got := testkit.Run(t, testkit.Job{App: "sg", Input: text.String(), Set: strings.Fields(settings)})
		testkit.SameRows(t, got.Rows("outlier"), slowOutliers(loads))
		testkit.SameRows(t, got.Rows("prediction"), slowPredictions(loads))
	}
}

// between returns each plug's values in the seconds from first to last.
func between(loads []load, first, last int64) (byPlug map[record.Plug][]float64, all []float64) {
	byPlug = map[record.Plug][]float64{}
	for _, l := range loads {
		if first <= l.second && l.second <= last {
			byPlug[l.Plug], all = append(byPlug[l.Plug], l.value), append(all, l.value)
		}
	}
	return byPlug, all
}

func slowMedian(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func slowOutliers(loads []load) (rows []string) {
	var before map[int64]float64
	for _, l := range loads { // judging a second again changes nothing
		byPlug, all := between(loads, l.second-testWindow+1, l.second)
		plugs, above, now := map[int64]float64{}, map[int64]float64{}, map[int64]float64{}
		for plug, values := range byPlug {
			if plugs[plug.HouseID]++; slowMedian(values) > slowMedian(all) {
				above[plug.HouseID]++
			}
		}
		for house := range plugs {
			now[house] = 100 * above[house] / plugs[house]
			if old, had := before[house]; !had || old != now[house] {
				rows = append(rows, fmt.Sprintf(`{"window_start":%d,"window_end":%d,"house_id":%d,"outlier_percentage":%.15e}`, l.second-testWindow, l.second, house, now[house]))
			}
		}
		before = now
	}
	return rows
}

func slowLoads(loads []load, slice, before int64) map[record.Plug]float64 {
	means := map[record.Plug]float64{}
	byPlug, _ := between(loads, slice*testSlice, min((slice+1)*testSlice, before)-1)
	for plug, values := range byPlug {
		for _, value := range values {
			means[plug] += value / float64(len(values))
		}
		means[record.Plug{HouseID: plug.HouseID, HouseholdID: -1, PlugID: -1}] += means[plug]
	}
	return means
}

func slowPredictions(loads []load) (rows []string) {
	for now := int64(testPeriod); now <= loads[len(loads)-1].second+testPeriod; now += testPeriod {
		slice := (now - 1) / testSlice
		for plug, predicted := range slowLoads(loads, slice, now) {
			var history []float64
			for n := int64(1); n <= testDays; n++ {
				if past, had := slowLoads(loads, slice+2-n*day/testSlice, now)[plug]; had {
					history = append(history, past)
				}
			}
			if len(history) > 0 {
				predicted = (predicted + slowMedian(history)) / 2
			}
			rows = append(rows, fmt.Sprintf(`{"timestamp":%d,"house_id":%d,"household_id":%d,"plug_id":%d,"predicted_load":%.15e}`,
				(slice+2)*testSlice, plug.HouseID, plug.HouseholdID, plug.PlugID, predicted))
		}
	}
	return rows
}

func TestGeneratedPlugsTurnOnAndOff(t *testing.T) {
	readings := testkit.Generate[record.PlugReading](t, "SmartPlugGenerator", 2000, strings.Fields(`
app.generator.houses.num=1
app.generator.households.min=1
app.generator.households.max=1
app.generator.plugs.min=1
app.generator.plugs.max=1
app.generator.load.list=1000
app.generator.on.lengths=10
app.generator.on.probability=1
`)...)
	on, joules := 0, 0.0
	for round := range 1000 {
		load, work := readings[2*round], readings[2*round+1]
		joules += load.Value
		switch {
		case load.Property != record.PlugLoad || work.Property != record.PlugWork || int(work.Timestamp) != 1000*(1377993600+round):
			t.Fatalf("round %d has %+v and %+v", round, load, work)
		case work.Value < joules/3.6e6-0.001 || work.Value > joules/3.6e6+0.001:
			t.Fatalf("round %d has the work %v kWh after %v J", round, work.Value, joules)
		case load.Value >= 990 && load.Value <= 1010:
			on++
		case load.Value != 0:
			t.Fatalf("round %d has the load %v", round, load.Value)
		}
	}
	if on != 500 {
		t.Errorf("the plug is on in %d of 1000 rounds, want half", on)
	}
}

func TestSettingsThatDoNotFitAreRefused(t *testing.T) {
	for setting, cause := range map[string]string{
		"sg.slice.length=7":               "divides 86400",
		"sg.generator.plugs.min=21":       "no less than sg.generator.plugs.min",
		"sg.generator.houses.num=1000000": "at most 10000000",
	} {
		testkit.Refused(t, testkit.Job{App: "sg", Set: []string{setting}}, cause)
	}
}
