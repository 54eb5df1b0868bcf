package engine

import "math"

// Curve is how a rate varies with time.
type Curve string

// The curves.
const (
	Constant Curve = "constant"
	Ramp     Curve = "ramp"  // rises evenly from 0 to the rate over one period, and then holds it
	Burst    Curve = "burst" // each period's records come at its start, at the peak, and then none
	Sine     Curve = "sine"  // swings about the rate, up to the peak
)

// Shape varies a [Load]'s rate. Its zero value is constant.
type Shape struct {
	Curve  Curve
	Period float64 // seconds
	Peak   float64 // of a burst or a sine, as a multiple of the rate, which is their mean
}

// Varies reports whether the shape is any but constant.
func (s Shape) Varies() bool { return s.Curve != "" && s.Curve != Constant }

// Even returns how many seconds at a constant rate offer as many records as
// the shape's first t seconds do: the integral of its multiple of the rate.
func (s Shape) Even(t float64) float64 {
	switch s.Curve {
	case Ramp:
		rising := min(t, s.Period)
		return rising*rising/(2*s.Period) + t - rising
	case Burst:
		past := math.Floor(t/s.Period) * s.Period
		return past + min((t-past)*s.Peak, s.Period)
	case Sine:
		omega := 2 * math.Pi / s.Period
		return t + (s.Peak-1)*(1-math.Cos(omega*t))/omega
	}
	return t
}

// Offered returns how many records are due in the first t seconds, under a rate.
func (l Load) Offered(t float64) float64 { return l.Rate * l.Shape.Even(t) }
