package bargainindex

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestPeriodsAreThoseOfTheCalendar(t *testing.T) {
	names := map[string]func(time.Time) string{
		"minutely": func(at time.Time) string { return at.Format("2006-01-02 15:04") },
		"hourly":   func(at time.Time) string { return at.Format("2006-01-02 15") },
		"daily":    func(at time.Time) string { return at.Format(time.DateOnly) },
		"weekly":   func(at time.Time) string { return fmt.Sprint(at.ISOWeek()) },
		"monthly":  func(at time.Time) string { return at.Format("2006-01") },
	}
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		a := time.UnixMilli(r.Int64N(4000*day) - 2000*day).UTC()
		b := a.Add(time.Duration(r.Int64N(1<<r.IntN(33))) * time.Millisecond)
		for period, nameOf := range names {
			if same := periods[period](a.UnixMilli()) == periods[period](b.UnixMilli()); same != (nameOf(a) == nameOf(b)) {
				t.Fatalf("%s: %v and %v are in one period: %v", period, a, b, same)
			}
		}
	}
}
