package bench

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
)

var (
	curve = config.Choice("spout.shape", []string{string(engine.Constant), string(engine.Ramp), string(engine.Burst), string(engine.Sine)},
		"how the rate varies; see [load shapes](comparing.md#load-shapes)")
	period = config.Float("spout.shape.period", 10, config.Between(0.1, maxSeconds), "seconds that a ramp rises for, or that a burst or a sine repeats in")
	peak   = config.Float("spout.shape.peak", 2, config.Between(1, 1000), "the highest rate of a burst or a sine, as a multiple of the mean; up to 2 for a sine")
)

func (t *Trial) readShape(cfg config.Scope) {
	shape := engine.Shape{Curve: engine.Curve(curve.Get(cfg))}
	if !shape.Varies() {
		return
	}
	if shape.Period = period.Get(cfg); shape.Curve != engine.Ramp {
		shape.Peak = peak.Get(cfg)
	}
	if t.load.Rate == 0 {
		curve.Fail(cfg, "which needs --rate")
	}
	if shape.Curve == engine.Sine && shape.Peak > 2 {
		peak.Fail(cfg, "want up to 2 for a sine, whose troughs then touch 0")
	}
	t.load.Shape = shape
}

// offered returns the mean rate at which records were due between two of a run's seconds.
func (t *Trial) offered(from, to float64) float64 {
	return (t.load.Offered(to) - t.load.Offered(from)) / (to - from)
}
