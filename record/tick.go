package record

// Tick is a trade in a stock, or a quote: an offer to sell it.
type Tick struct {
	Stock  string  `json:"stock"`
	Price  float64 `json:"price"`
	Volume int64   `json:"volume"`
	Date   Time    `json:"date"`
}
