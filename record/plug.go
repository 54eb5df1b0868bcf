package record

// Plug names a smart plug. Its number counts within its household, and that one's within its house.
type Plug struct {
	HouseID     int64 `json:"house_id"`
	HouseholdID int64 `json:"household_id"`
	PlugID      int64 `json:"plug_id"`
}

// PlugReading is one value from a smart plug, at a whole second.
type PlugReading struct {
	Timestamp Time    `json:"timestamp"`
	Value     float64 `json:"value"`
	Property  int64   `json:"property"` // PlugWork or PlugLoad
	Plug
}

// What a plug measures.
const (
	PlugWork = 0 // so far, in kWh
	PlugLoad = 1 // in W
)
