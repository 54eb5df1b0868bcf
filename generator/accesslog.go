package generator

import (
	"math"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

var requestRate = config.Int("generator.rate", 100, config.Between(1, 1e9), "requests a second of event time")

func init() {
	Register(config.Part{
		Name:     "AccessLogGenerator",
		Summary:  "requests to a web site, one in 100 of them stamped up to 90 seconds in the past",
		Settings: []config.Declared{webClients, webPages, requestRate, Skew},
	}, newAccessLog)
}

var (
	httpStatuses = []int64{200, notModified, 404, 302, 500}
	httpStatus   = NewWeighted(80, 12, 4, 3, 1)
)

const (
	notModified    = 304  // has no body
	medianBodySize = 4096 // bytes
)

func newAccessLog(cfg config.Scope) Generator[record.LogEntry] {
	site, rate := newWebsite(cfg, webClients.Get(cfg), webPages.Get(cfg)), int64(requestRate.Get(cfg))
	requests := make([]string, len(site.paths))
	for i, path := range site.paths {
		requests[i] = "GET " + path + " HTTP/1.1"
	}
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	return Generator[record.LogEntry]{Start: func(task Task) func(*record.LogEntry) bool {
		r, number := task.Rand, int64(task.Index)
		return func(e *record.LogEntry) bool {
			second := start + number/rate
			if r.IntN(100) == 0 {
				second -= 1 + r.Int64N(90)
			}
			*e = record.LogEntry{
				IP: site.addresses[site.client.Draw(r)], Timestamp: record.Time(1000 * second),
				Request: requests[site.page.Draw(r)], Response: httpStatuses[httpStatus.Draw(r)],
			}
			if e.Response != notModified {
				e.ByteSize = int64(medianBodySize * math.Exp(r.NormFloat64()))
			}
			number += int64(task.Tasks)
			return true
		}
	}}
}
