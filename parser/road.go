package parser

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "LinearRoadParser", Summary: "the 15 integers of the MITSIM simulator: position reports and queries"},
		func(config.Scope) Parser[record.RoadEvent] { return roadParser{} })
}

var (
	roadColumns = strings.Split("type,time,vid,spd,xway,lane,dir,seg,pos,qid,s_init,s_end,dow,tod,day", ",")
	// roadLimits has the highest value of the columns from time to pos.
	roadLimits = [...]int32{math.MaxInt32, math.MaxInt32, 100, math.MaxInt32, 4, 1, 99, 527999}
)

type roadParser struct{}

func (roadParser) Parse(line string, records []record.RoadEvent) ([]record.RoadEvent, error) {
	var v [15]int32
	if err := Integers(line, roadColumns, v[:]); err != nil {
		return records, err
	}
	kind := record.RoadEventType(v[0])
	limits, err := roadLimitsOf(kind)
	if err != nil {
		return records, err
	}
	for i, limit := range limits {
		if uint32(v[i+1]) > uint32(limit) {
			return records, fmt.Errorf("%s is %d, want 0 to %d", roadColumns[i+1], v[i+1], limit)
		}
	}
	return append(records, record.RoadEvent{
		Type: kind, Timestamp: 1000 * record.Time(v[1]), VID: v[2],
		Speed: v[3], XWay: v[4], Lane: v[5], Dir: v[6], Seg: v[7], Pos: v[8], QID: v[9], Day: v[14],
	}), nil
}

// roadLimitsOf returns the roadLimits of the columns that a type of event uses.
func roadLimitsOf(kind record.RoadEventType) ([]int32, error) {
	switch kind {
	case record.PositionReport:
		return roadLimits[:], nil
	case record.BalanceQuery, record.ExpenditureQuery, record.TravelTimeQuery:
		return roadLimits[:2], nil
	}
	return nil, fmt.Errorf("type is %d, want 0, 2, 3 or 4", kind)
}

// Append writes −1 in the columns that only a travel-time query has.
func (roadParser) Append(line []byte, e *record.RoadEvent) []byte {
	for _, value := range [...]int32{int32(e.Type), int32(e.Timestamp / 1000), e.VID, e.Speed, e.XWay, e.Lane, e.Dir, e.Seg, e.Pos, e.QID} {
		line = append(strconv.AppendInt(line, int64(value), 10), ',')
	}
	return strconv.AppendInt(append(line, "-1,-1,-1,-1,"...), int64(e.Day), 10)
}

// Integers reads a line of 32-bit integers parted by commas, one for each of the named columns.
func Integers(line string, columns []string, values []int32) error {
	if plainIntegers(line, values) {
		return nil
	}
	fields := make([]string, len(values))
	if n := Split(line, ',', fields); n != len(fields) {
		return FieldCountError(line, ',', n, strconv.Itoa(len(fields)))
	}
	for i, field := range fields {
		n, err := strconv.ParseInt(Trim(field), 10, 32)
		if err != nil {
			return FieldError(columns[i], field, "an integer of 32 bits")
		}
		values[i] = int32(n)
	}
	return nil
}

// plainIntegers reads the usual line in one pass: no blanks, no plus signs, and at most 10 digits in a number.
func plainIntegers(line string, values []int32) bool {
	at := 0
	for i := range values {
		var n, sign int64 = 0, 1
		if at < len(line) && line[at] == '-' {
			sign, at = -1, at+1
		}
		start := at
		for ; at < len(line) && line[at]-'0' <= 9; at++ {
			n = n*10 + int64(line[at]-'0')
		}
		if at == start || at > start+10 || n > math.MaxInt32 || at < len(line) && line[at] != ',' {
			return false
		}
		values[i], at = int32(sign*n), at+1
	}
	return at == len(line)+1
}
