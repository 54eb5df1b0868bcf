package bargainindex

import (
	"testing"
)

func TestDates(t *testing.T) {
	for text, want := range map[string]int64{
		"1970-01-02": day, "1969-12-31 23:59:59.9999": -1, "1970-01-01T01:00:00Z": hour, "1970-01-01 00:00:00-05:30": 330 * minute, "1900-01-01": -25567 * day,
	} {
		if got, ok := readDate(text); !ok || got != want {
			t.Errorf("%q gives %d, %v, want %d", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "1899-12-31", "3000-01-01", "2023-02-29", "01/02/2024", "2024-01-02Z", "2024-01-02 10:00", "2024-01-02_10:00:00", "2024-01-02 10:00:00+0100"} {
		if _, ok := readDate(text); ok {
			t.Errorf("%q is read as a date", text)
		}
	}
}
