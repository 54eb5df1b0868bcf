package topology

// Rating says that an application is rated by the largest size of input for
// which a run in real time is right and keeps its sinks' deadlines. Keys are
// given without the application's prefix.
type Rating struct {
	Name    string // of the size, such as L
	SizeKey string // the generator's setting for the size
	Largest int    // that it allows
	// PeakRate is about how many records a second each unit of size brings at the busiest.
	PeakRate float64

	Seconds     int    // of stream time, from 0, that a run covers
	SecondsKey  string // the generator's setting for those
	PeakSeconds int    // so many at the end are the busiest
	// Fixed are the keys that must keep their defaults, or the work is not the benchmark's.
	Fixed []string
}
