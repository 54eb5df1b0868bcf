package parser

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

const isoFormat = "iso"

// epochUnits has the nanoseconds in each unit that times since 1970 may be in.
var epochUnits = map[string]int64{"seconds": 1e9, "ms": 1e6, "us": 1e3, "ns": 1}

var (
	timeFormat = config.Custom("parser.time_format", isoFormat,
		"`iso`, `seconds`, `ms`, `us`, `ns`, or how 2 January 2006 at 15:04:05 -0700 is written, such as `02/01/2006 15:04`",
		"how a time is written: by ISO 8601, as a number since 1970, or by a Go layout", func(text string) (string, bool) {
			if named := strings.ToLower(text); named == isoFormat || epochUnits[named] > 0 {
				return named, true
			}
			// A zone's abbreviation that Go does not know would pass for UTC.
			return text, strings.Contains(text, "06") && !strings.Contains(text, "MST")
		})
	timeZone = config.Custom("parser.time_zone", "UTC", "a zone such as `Europe/Paris`", "the zone of times that name none", func(text string) (*time.Location, bool) {
		zone, err := time.LoadLocation(text)
		return zone, err == nil && text != "Local"
	})
)

// converter reads the text of a column or a path as its target's kind.
type converter struct {
	layout       string
	unit         int64
	zone         *time.Location
	decimalComma bool
}

func newConverter(cfg config.Scope) converter {
	layout := timeFormat.Get(cfg)
	return converter{layout: layout, unit: epochUnits[layout], zone: timeZone.Get(cfg)}
}

// absent is the value of an optional target that a line lacks.
func (t *Target) absent() record.Value {
	if t.Kind == record.TimeKind {
		return record.Value{Bits: int64(record.NoTime)}
	}
	return record.Value{}
}

func (c *converter) convert(t *Target, text string) (v record.Value, err error) {
	if t.Kind == record.TextKind {
		return record.Value{Text: text}, nil
	}
	if text = Trim(text); text == "" && t.optional {
		return t.absent(), nil
	}
	var ok bool
	switch t.Kind {
	case record.IntKind:
		v.Bits, ok = c.whole(text)
	case record.FloatKind:
		var x float64
		x, ok = c.decimal(text)
		v = record.FloatValue(x)
	case record.BoolKind:
		yes := text == "1" || strings.EqualFold(text, "true") || strings.EqualFold(text, "yes")
		v, ok = record.BoolValue(yes), yes || text == "0" || strings.EqualFold(text, "false") || strings.EqualFold(text, "no")
	default:
		v.Bits, ok = c.time(text)
		ok = ok && v.Bits >= firstTime && v.Bits <= lastTime
	}
	if !ok {
		return v, FieldError(t.Name, text, c.want(t.Kind, text))
	}
	return v, nil
}

func (c *converter) want(kind record.Kind, found string) (want string) {
	switch {
	case kind == record.IntKind:
		want = "a whole number that fits 64 bits, in digits"
	case kind == record.BoolKind:
		want = "true, false, yes, no, 1 or 0"
	case kind == record.FloatKind && c.decimalComma:
		want = "a decimal number with a comma, below 1e15 in size"
	case kind == record.FloatKind:
		if want = WantDecimal; strings.Contains(found, ",") {
			want += "; parser.decimal_comma reads a comma in its place"
		}
	case c.unit > 0:
		want = c.layout + " since 1970, up to the year 9999; parser.time_format names another form"
	case c.layout == isoFormat:
		want = "a time such as 2024-03-01T10:30:00Z; parser.time_format names another form"
	default:
		want = "a time in the form of " + c.layout
	}
	if found == "" {
		want += "; parser.optional lets a field be empty"
	}
	return want
}

func (c *converter) decimal(text string) (float64, bool) {
	if c.decimalComma {
		if strings.Contains(text, ".") { // it may part thousands
			return 0, false
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	return Decimal(text)
}

// whole also takes 12.0, but not 12.000, which may be twelve thousand, nor 1.2E+11, which has lost digits.
func (c *converter) whole(text string) (int64, bool) {
	if n, ok := Digits(text); ok {
		return n, true
	}
	if i := strings.IndexAny(text, ".,"); i > 0 && (text[i+1:] == "0" || text[i+1:] == "00") {
		text = text[:i]
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// The years 1 to 9999, in ms since 1970.
const firstTime, lastTime = -62135596800000, 253402300799999

func (c *converter) time(text string) (ms int64, ok bool) {
	switch {
	case c.layout == isoFormat:
		return c.iso(text)
	case c.unit == 0:
		at, err := time.ParseInLocation(c.layout, text, c.zone)
		return at.UnixMilli(), err == nil
	}
	if n, ok := Digits(text); ok && c.unit <= 1e6 {
		return n / (1e6 / c.unit), true
	}
	x, ok := c.decimal(text)
	x = math.Floor(x*(float64(c.unit)/1e6) + 1e-3) // 0.001 s may lie just below a millisecond
	return int64(x), ok
}

func (c *converter) iso(text string) (ms int64, ok bool) {
	const day = len(time.DateOnly)
	if ms, ok = Date(text[:min(day, len(text))]); !ok {
		return 0, false
	}
	var zone string
	if len(text) > day {
		written := text[day+1:]
		if n := len("hh:mm"); len(written) == n || len(written) > n && written[n] != ':' {
			written = written[:n] + ":00" + written[n:]
		}
		var clock int64
		if clock, zone, ok = Clock(written); !ok || text[day] != 'T' && text[day] != ' ' {
			return 0, false
		}
		ms += clock
	}
	if zone = Trim(zone); zone == "" && c.zone != time.UTC {
		t := time.UnixMilli(ms).UTC()
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.zone).UnixMilli(), true
	}
	if len(zone) == len("+hh") {
		zone += "00"
	}
	ahead, ok := Zone(zone)
	return ms - ahead, ok
}
