package parser

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

// DublinBusTrace is the parser whose fixes have no speed.
var DublinBusTrace = config.Part{Name: "DublinBusTraceParser", Summary: "the 15 columns of Dublin's bus traces, which have no speed"}

func init() {
	Register(config.Part{Name: "BeijingTaxiTraceParser", Summary: "`row,vehicle,time,latitude,longitude,speed,bearing`"},
		func(config.Scope) Parser[record.Fix] { return taxiParser{} })
	Register(DublinBusTrace, func(config.Scope) Parser[record.Fix] { return busParser{} })
}

type taxiParser struct{}

func (taxiParser) Parse(line string, records []record.Fix) ([]record.Fix, error) {
	var fields [7]string
	if n := Split(line, ',', fields[:]); n != len(fields) {
		return records, FieldCountError(line, ',', n, "7")
	}
	written := Trim(fields[2])
	at, _, ok := DateTime(written)
	if !ok || at < 0 || len(written) != len(time.DateTime) {
		return records, FieldError("the time", written, "one from 1970 on, as 2009-01-06T05:15:07")
	}
	speed, ok := Decimal(Trim(fields[5]))
	if !ok || math.Abs(speed) >= 10000 {
		return records, FieldError("the speed", fields[5], "a decimal number below 10000 in size")
	}
	return appendFix(records, record.Fix{VehicleID: fields[1], Timestamp: record.Time(at), Speed: int64(speed)}, fields[3], fields[4], fields[6])
}

// Append writes 0 for the row and the bearing, which a fix does not have.
func (taxiParser) Append(line []byte, f *record.Fix) []byte {
	line = append(append(append(line, "0,"...), f.VehicleID...), ',')
	line = time.UnixMilli(int64(f.Timestamp)).UTC().AppendFormat(line, time.RFC3339)
	line = appendDegrees(appendDegrees(line[:len(line)-len("Z")], f.Lat), f.Lon)
	return append(strconv.AppendInt(append(line, ','), f.Speed, 10), ",0"...)
}

func (taxiParser) Check(f *record.Fix) error {
	return cmp.Or(CheckTime(f.Timestamp, 1), Within("speed", f.Speed, -9999, 9999), Within("lat", f.Lat, -90, 90), Within("lon", f.Lon, -180, 180))
}

type busParser struct{}

func (busParser) Parse(line string, records []record.Fix) ([]record.Fix, error) {
	var fields [15]string
	if n := Split(line, ',', fields[:]); n != len(fields) {
		return records, FieldCountError(line, ',', n, "15")
	}
	micros, ok := Digits(Trim(fields[0]))
	if !ok || micros >= 1e18 {
		return records, FieldError("the time", fields[0], "microseconds since 1970 in digits, below 1e18")
	}
	return appendFix(records, record.Fix{VehicleID: fields[12], Timestamp: record.Time(micros / 1000)}, fields[9], fields[8], fields[2])
}

func (busParser) Append(line []byte, f *record.Fix) []byte {
	line = append(strconv.AppendInt(line, int64(f.Timestamp)*1000, 10), ",,0,,,,,"...)
	line = appendDegrees(appendDegrees(line, f.Lon), f.Lat)
	return append(append(append(line, ",,,"...), f.VehicleID...), ",,"...)
}

// appendFix checks the fields that both formats have.
func appendFix(records []record.Fix, fix record.Fix, lat, lon, bearing string) ([]record.Fix, error) {
	var ok bool
	if fix.VehicleID = Trim(fix.VehicleID); fix.VehicleID == "" {
		return records, errors.New("the vehicle is empty")
	}
	if fix.Lat, ok = Decimal(Trim(lat)); !ok || math.Abs(fix.Lat) > 90 {
		return records, FieldError("the latitude", lat, "a decimal number from -90 to 90")
	}
	if fix.Lon, ok = Decimal(Trim(lon)); !ok || math.Abs(fix.Lon) > 180 {
		return records, FieldError("the longitude", lon, "a decimal number from -180 to 180")
	}
	if _, ok = Decimal(Trim(bearing)); !ok {
		return records, FieldError("the bearing", bearing, WantDecimal)
	}
	return append(records, fix), nil
}

// appendDegrees writes whole millionths as an integer with a point put in, which is quicker than strconv's search for the shortest form.
func appendDegrees(line []byte, degrees float64) []byte {
	millionths := int64(degrees*1e6 + 0.5)
	if line = append(line, ','); millionths < 1e6 || float64(millionths)/1e6 != degrees {
		return strconv.AppendFloat(line, degrees, 'f', -1, 64)
	}
	line = strconv.AppendInt(line, millionths/1e6*1e7+millionths%1e6, 10)
	line[len(line)-7] = '.'
	return line
}
