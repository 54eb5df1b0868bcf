package parser

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "VoipParser", Summary: "`caller,callee,time,duration,established`, or DSPBench's four fields, the last of which holds those five"},
		func(config.Scope) Parser[record.Call] { return callParser{} })
}

type callParser struct{}

func (callParser) Parse(line string, records []record.Call) ([]record.Call, error) {
	var fields [5]string
	n := Split(line, ',', fields[:])
	if n == 4 {
		if Split(fields[3], ';', fields[:]) != len(fields) {
			return records, errors.New("the line has 4 fields, want 5 parted by commas, or the last to hold 5 parted by semicolons")
		}
	} else if n != len(fields) {
		return records, FieldCountError(line, ',', n, "5")
	}
	for i := range fields {
		fields[i] = Trim(fields[i])
	}
	if fields[0] == "" || fields[1] == "" {
		return records, errors.New("the caller or the callee is empty")
	}
	at, ok := callTime(fields[2])
	if !ok {
		return records, FieldError("the time", fields[2], "one from 1970 on, as 2024-03-01T10:30:00, with or without a fraction and a zone")
	}
	duration, ok := Digits(fields[3])
	if !ok || duration > math.MaxInt32 {
		return records, FieldError("the duration", fields[3], "seconds in digits, below 2^31")
	}
	established := strings.EqualFold(fields[4], "true")
	if !established && (len(fields[4]) != len("false") || !strings.EqualFold(fields[4], "false")) { // or ſ would pass for s
		return records, FieldError("established", fields[4], "true or false")
	}
	return append(records, record.Call{Caller: fields[0], Callee: fields[1], Timestamp: record.Time(at), Duration: int32(duration), Established: established}), nil
}

func callTime(text string) (ms int64, ok bool) {
	local, zone, isTime := DateTime(text)
	ahead, isZone := Zone(zone)
	return local - ahead, isTime && isZone && local >= ahead
}

func (callParser) Append(line []byte, c *record.Call) []byte {
	line = append(append(append(append(line, c.Caller...), ','), c.Callee...), ',')
	line = time.UnixMilli(int64(c.Timestamp)).UTC().AppendFormat(line, time.RFC3339Nano)
	line = strconv.AppendInt(append(line, ','), int64(c.Duration), 10)
	return strconv.AppendBool(append(line, ','), c.Established)
}

func (callParser) Check(c *record.Call) error {
	return cmp.Or(CheckTime(c.Timestamp, 1), Within("duration", c.Duration, 0, math.MaxInt32))
}
