package parser

import (
	"cmp"
	"fmt"
	"math"

	"github.com/millrace-bench/millrace/record"
)

// Within says that a field's value is out of range, unless it lies from low to high.
func Within[T ~int | ~int32 | ~int64 | ~float64](field string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %v, want %v to %v", field, value, low, high)
	}
	return nil
}

// CheckTime says that a time is before 1970, or not a multiple of so many ms. A missing one passes.
func CheckTime(at, multiple record.Time) error {
	switch {
	case at == record.NoTime:
	case at < 0:
		return fmt.Errorf("the time is %d ms before 1970, want one from then on", -at)
	case at%multiple != 0:
		return fmt.Errorf("the time is %d ms since 1970, want a multiple of %d", at, multiple)
	}
	return nil
}

func (roadParser) Check(e *record.RoadEvent) error {
	limits, err := roadLimitsOf(e.Type)
	for i, value := range []int32{e.VID, e.Speed, e.XWay, e.Lane, e.Dir, e.Seg, e.Pos}[:max(len(limits)-1, 0)] {
		err = cmp.Or(err, Within(roadColumns[i+2], value, 0, limits[i+1]))
	}
	return cmp.Or(err, Within("the time in ms", e.Timestamp, 0, 1000*math.MaxInt32), CheckTime(e.Timestamp, 1000))
}

func (callParser) Check(c *record.Call) error {
	return cmp.Or(CheckTime(c.Timestamp, 1), Within("duration", c.Duration, 0, math.MaxInt32))
}

func (taxiParser) Check(f *record.Fix) error {
	return cmp.Or(CheckTime(f.Timestamp, 1), Within("speed", f.Speed, -9999, 9999), Within("lat", f.Lat, -90, 90), Within("lon", f.Lon, -180, 180))
}

func (adParser) Check(s *record.AdSession) error {
	return cmp.Or(Within("clicks", s.Clicks, 0, maxAdEvents), Within("impressions", s.Impressions, 0, maxAdEvents))
}

func (*logParser) Check(e *record.LogEntry) error {
	return cmp.Or(CheckTime(e.Timestamp, 1), Within("response", e.Response, 0, 999), Within("byteSize", e.ByteSize, 0, math.MaxInt64))
}
