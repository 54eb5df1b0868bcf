package bench

// peakRSS returns the most memory that this process has held.
func peakRSS() int64 { return usage().Maxrss }
