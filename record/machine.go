package record

// MachineUsage is what one machine of a cluster was using at a moment.
type MachineUsage struct {
	ID        string  `json:"id"`
	Timestamp Time    `json:"timestamp"`
	CPU       float64 `json:"cpu"`
	Memory    float64 `json:"memory"`
}
