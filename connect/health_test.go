package connect_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/topology"
)

func TestAComponentIsUnhealthyWhileItRetries(t *testing.T) {
	var merged metrics.Counts
	env := topology.Env{Context: t.Context(), Count: func(*topology.Tally, int64, string) {}, Ailing: func(fault string, change int) {
		var report metrics.Counts // as a worker sends it
		report.AddFault(fault, change)
		merged.Add(&report)
	}}
	var seen []int
	err := connect.Retry{Server: "Redis", Timeout: time.Minute}.Do(env, func() error {
		if seen = append(seen, merged.Faults["Redis: down"]); len(seen) == 1 {
			return errors.New("down")
		}
		return nil
	})
	if err != nil || !slices.Equal(seen, []int{0, 1}) || len(merged.Faults) > 0 {
		t.Errorf("got %v, the faults %v at each try and %v after; want one at the second try alone", err, seen, merged.Faults)
	}
}
