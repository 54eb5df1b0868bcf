package metrics

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Histogram holds times in ns, to three digits. Its zero value is empty.
type Histogram struct {
	hdr *hdrhistogram.Histogram
}

// longest is where times are cut off, so that none is lost as out of range.
const longest = int64(24 * time.Hour)

func (h *Histogram) ready() *hdrhistogram.Histogram {
	if h.hdr == nil {
		h.hdr = hdrhistogram.New(1, longest, 3)
	}
	return h.hdr
}

// Record adds n times of the same length.
func (h *Histogram) Record(ns, n int64) {
	_ = h.ready().RecordValues(min(max(ns, 0), longest), n) // fails only out of range
}

// Merge adds the times of other.
func (h *Histogram) Merge(other *Histogram) {
	if other.Count() > 0 {
		h.ready().Merge(other.hdr)
	}
}

// Reset empties the histogram.
func (h *Histogram) Reset() {
	if h.hdr != nil {
		h.hdr.Reset()
	}
}

// GobEncode lets a histogram travel to another process.
func (h Histogram) GobEncode() ([]byte, error) {
	if h.Count() == 0 {
		return nil, nil
	}
	return h.hdr.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
}

// GobDecode reads what GobEncode wrote.
func (h *Histogram) GobDecode(data []byte) (err error) {
	if h.hdr = nil; len(data) > 0 {
		h.hdr, err = hdrhistogram.Decode(data)
	}
	return err
}

// Count returns the number of times.
func (h *Histogram) Count() int64 {
	if h.hdr == nil {
		return 0
	}
	return h.hdr.TotalCount()
}

// Percentile returns the time in ms that p per cent did not exceed, rounded up.
func (h *Histogram) Percentile(p float64) float64 {
	return milliseconds(float64(h.ready().ValueAtPercentile(p)))
}

// Latency is the summary of a histogram, in ms.
type Latency struct {
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// Summary returns the usual percentiles, or nil if nothing was measured.
func (h *Histogram) Summary() *Latency {
	if h.Count() == 0 {
		return nil
	}
	return &Latency{P50: h.Percentile(50), P99: h.Percentile(99), P999: h.Percentile(99.9), Max: milliseconds(float64(h.hdr.Max()))}
}

func milliseconds(ns float64) float64 { return ns / float64(time.Millisecond) }
