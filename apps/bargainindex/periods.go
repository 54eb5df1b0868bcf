package bargainindex

import "time"

// Lengths of time, in ms.
const (
	minute = 60_000
	hour   = 60 * minute
	day    = 24 * hour
)

// periods number the periods of the UTC calendar, from a time in ms since 1970.
var periods = map[string]func(ms int64) int64{
	"minutely": func(ms int64) int64 { return divideDown(ms, minute) },
	"hourly":   func(ms int64) int64 { return divideDown(ms, hour) },
	"daily":    func(ms int64) int64 { return divideDown(ms, day) },
	"weekly":   func(ms int64) int64 { return divideDown(ms+3*day, 7*day) }, // 1970 began three days after a Monday
	"monthly": func(ms int64) int64 {
		year, month, _ := time.UnixMilli(ms).UTC().Date()
		return int64(year)*12 + int64(month)
	},
}

// divideDown rounds down also before 1970.
func divideDown(ms, length int64) int64 {
	if ms%length < 0 {
		return ms/length - 1
	}
	return ms / length
}
