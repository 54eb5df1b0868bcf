package generator

import (
	"testing"

	"github.com/millrace-bench/millrace/config"
)

func allocationsIn1000Records[R any](build New[R]) float64 {
	settings, _ := config.Load("")
	cfg := settings.Scope("test")
	next, record := build(cfg).Start(NewTask(cfg, 0, 0, 1)), new(R)
	return testing.AllocsPerRun(5, func() {
		for range 1000 {
			next(record)
		}
	})
}

func TestRecordsNeedNoAllocationOfTheirOwn(t *testing.T) {
	for name, allocations := range map[string]float64{
		"access log": allocationsIn1000Records(newAccessLog), "click stream": allocationsIn1000Records(newClickStream),
		"advertisements": allocationsIn1000Records(newAdSessions), "tweets": allocationsIn1000Records(newTweets),
	} {
		if allocations > 10 {
			t.Errorf("%s: %v allocations in 1000 records, want a few blocks of text at most", name, allocations)
		}
	}
}
