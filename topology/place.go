package topology

import "math"

// Place is where a tuple stands in source order: by stream time, then spout,
// source and position. No two records share one, so it identifies a record in
// a join.
type Place struct {
	Time  int64  // stream time, in ms since 1970
	Order uint64 // spout, source and position; 0 for a timer, which so comes before every record
}

// Limits that let a Place fit two words.
const (
	MaxSpouts    = 62
	MaxSources   = 1 << sourceBits // of one spout
	sourceBits   = 10
	positionBits = 48
)

// Never is the time of a timer that is not set.
const Never = math.MaxInt64

// The places before and after all others.
var (
	Start = Place{Time: math.MinInt64}
	End   = Place{Time: Never, Order: math.MaxUint64}
)

// FirstOrder returns the Order of a source's first record. Later ones count up from it.
func FirstOrder(spout, source int) uint64 {
	return (uint64(spout+1)<<sourceBits | uint64(source)) << positionBits
}

// Position returns the number of a record within its source, from 0.
func (p Place) Position() uint64 { return p.Order % (1 << positionBits) }

// Before reports whether p comes before q.
func (p Place) Before(q Place) bool {
	return p.Time < q.Time || p.Time == q.Time && p.Order < q.Order
}

// Next returns the place straight after a record's.
func (p Place) Next() Place { return Place{Time: p.Time, Order: p.Order + 1} }

// Min returns the earlier of p and q.
func (p Place) Min(q Place) Place {
	if q.Before(p) {
		return q
	}
	return p
}

// Max returns the later of p and q.
func (p Place) Max(q Place) Place {
	if p.Before(q) {
		return q
	}
	return p
}

// Stamp is what travels with a tuple.
type Stamp struct {
	Place
	Origin int64 // when its record was due, in ns on the run's clock
	// Serial counts a task's emissions over all its streams, to order tuples of
	// one place. It has a meaning only if the component has several streams.
	Serial uint64
}
