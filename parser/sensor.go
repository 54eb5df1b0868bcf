package parser

import (
	"slices"
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

var (
	sensorValues = []string{"temp", "humid", "light", "volt"}
	valueField   = config.Choice("parser.value_field", sensorValues, "the column to watch")
)

func init() {
	Register(config.Part{
		Name:     "SensorParser",
		Summary:  "the Intel Berkeley lab's format: date, time, epoch, mote, temperature, humidity, light, voltage",
		Settings: []config.Declared{valueField},
	}, func(cfg config.Scope) Parser[record.Reading] {
		return &sensorParser{watched: slices.Index(sensorValues, valueField.Get(cfg))}
	})
}

type sensorParser struct {
	watched int // among the four values
}

func (p *sensorParser) Parse(line string, records []record.Reading) ([]record.Reading, error) {
	var fields [8]string
	if n := SplitBlanks(line, fields[:]); n != len(fields) {
		return records, FieldCountError(line, ' ', n, "8")
	}
	day, ok := Date(fields[0])
	if !ok {
		return records, FieldError("the date", fields[0], "a day that exists, as yyyy-mm-dd")
	}
	clock, rest, ok := Clock(fields[1])
	if !ok || rest != "" {
		return records, FieldError("the time", fields[1], "hh:mm:ss, with or without a fraction")
	}
	value, ok := Decimal(fields[4+p.watched])
	if !ok {
		return records, FieldError(sensorValues[p.watched], fields[4+p.watched], WantDecimal)
	}
	return append(records, record.Reading{DeviceID: fields[3], Timestamp: record.Time(day + clock), Value: value}), nil
}

// Append writes 0 in the columns that a reading does not have.
func (p *sensorParser) Append(line []byte, r *record.Reading) []byte {
	line = time.UnixMilli(int64(r.Timestamp)).UTC().AppendFormat(line, "2006-01-02 15:04:05.000")
	line = append(append(line, " 0 "...), r.DeviceID...)
	for column := range sensorValues {
		if line = append(line, ' '); column == p.watched {
			line = strconv.AppendFloat(line, r.Value, 'f', -1, 64)
		} else {
			line = append(line, '0')
		}
	}
	return line
}
