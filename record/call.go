package record

// Call is a telephone call's detail record.
type Call struct {
	Caller      string `json:"calling_number"`
	Callee      string `json:"called_number"`
	Timestamp   Time   `json:"timestamp"`
	Duration    int32  `json:"duration"` // seconds
	Established bool   `json:"established"`
}
