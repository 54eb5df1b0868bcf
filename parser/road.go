package parser

import (
	"cmp"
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

func (roadParser) Check(e *record.RoadEvent) error {
	limits, err := roadLimitsOf(e.Type)
	for i, value := range []int32{e.VID, e.Speed, e.XWay, e.Lane, e.Dir, e.Seg, e.Pos}[:max(len(limits)-1, 0)] {
		err = cmp.Or(err, Within(roadColumns[i+2], value, 0, limits[i+1]))
	}
	return cmp.Or(err, Within("the time in ms", e.Timestamp, 0, 1000*math.MaxInt32), CheckTime(e.Timestamp, 1000))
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
