// Package record holds the types of input record: what parsers and generators
// make, and spouts emit.
//
// A record is a struct. Its json tags name its fields in output. If it has a
// field of type [Time], that is its event time; otherwise its spout gives it a
// logical one. Its text may point into a block of input, so copy what is kept.
package record

import "math"

// Time is a record's event time, in milliseconds since 1970, UTC. A record has
// at most one such field, and derives other times from it, because a replay
// moves this field alone.
type Time int64

// NoTime marks a record that came without its timestamp. The spout puts the
// record's logical time in its place.
const NoTime Time = math.MinInt64

// Text is a line of text.
type Text struct {
	Text string `json:"text"`
}

// Reading is one value from a sensor.
type Reading struct {
	DeviceID  string  `json:"device_id"`
	Timestamp Time    `json:"timestamp"`
	Value     float64 `json:"value"`
}

// Transaction is a customer's card payment.
type Transaction struct {
	EntityID   string `json:"entity_id"`
	RecordData string `json:"record_data"` // the other fields, parted by commas
}

// Tweet is a short public message.
type Tweet struct {
	ID        string `json:"id"`
	Text      string `json:"text"`
	Timestamp Time   `json:"timestamp"`
}
