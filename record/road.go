package record

// RoadEvent is a position report or a query of the Linear Road benchmark.
// The fields that its type does not use mean nothing.
type RoadEvent struct {
	Type      RoadEventType `json:"type"`
	Timestamp Time          `json:"timestamp"` // always a whole second
	VID       int32         `json:"vid"`       // the vehicle
	Speed     int32         `json:"spd"`       // 0 to 100 mph
	XWay      int32         `json:"xway"`      // the expressway
	Lane      int32         `json:"lane"`      // 0, the entrance, to 4, the exit
	Dir       int32         `json:"dir"`       // 0 runs towards higher segments, 1 towards lower ones
	Seg       int32         `json:"seg"`       // 0 to 99
	Pos       int32         `json:"pos"`       // 0 to 527999 feet
	QID       int32         `json:"qid"`       // the query
	Day       int32         `json:"day"`       // that an expenditure query asks about
}

// RoadEventType says what a RoadEvent is.
type RoadEventType int32

// The types, by their numbers in the benchmark.
const (
	PositionReport   RoadEventType = 0
	BalanceQuery     RoadEventType = 2
	ExpenditureQuery RoadEventType = 3
	TravelTimeQuery  RoadEventType = 4
)
