package record

// Fix is a vehicle's position by GPS, in degrees.
type Fix struct {
	VehicleID string  `json:"vehicle_id"`
	Timestamp Time    `json:"timestamp"`
	Speed     int64   `json:"speed"` // km/h
	Lat       float64 `json:"lat"`
	Lon       float64 `json:"lon"`
}
