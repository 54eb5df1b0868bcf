package fault

import "time"

// Effect is what came of one fault. Its times are seconds after it; one that was not reached before the next fault or the end is left out.
type Effect struct {
	Kind          string  `json:"kind"`
	Target        string  `json:"target"`
	AtSeconds     float64 `json:"at_seconds"` // after the sources' start
	LengthSeconds float64 `json:"length_seconds,omitempty"`
	Struck        bool    `json:"struck"` // the run was still going at that time

	// FirstResult is when all sinks had got beyond the records that were emitted before the fault.
	FirstResult *float64 `json:"first_result_seconds,omitempty"`
	// BacklogGone is when, under a rate, no more records were overdue than at most in the second before the fault.
	BacklogGone   *float64 `json:"backlog_gone_seconds,omitempty"`
	LatencyPeakMs *float64 `json:"latency_peak_ms,omitempty"`
}

// sampleEvery is the resolution of an Effect's times.
const sampleEvery = 5 * time.Millisecond

// sample is a run's progress at a time after its start.
type sample struct {
	at      time.Duration
	done    int64         // records whose work has reached the sinks
	backlog float64       // records that are due, and not both done and acknowledged
	worst   time.Duration // the highest latency that was flushed since the last sample; 0 if nothing was
}

// blow is when a fault struck, and how many records had been emitted by then.
type blow struct {
	at    time.Duration
	sent  int64
	usual float64 // the backlog to come back to, if an earlier fault was still felt and so has set it
}

// measure fills in the times from the samples before the next fault, and returns the backlog that counts as gone.
func (e *Effect) measure(b blow, samples []sample, rate float64) (usual float64) {
	usual = rate * sampleEvery.Seconds()
	usual = max(usual, b.usual)
	since := func(s sample) *float64 { return new((s.at - b.at).Seconds()) }
	for _, s := range samples {
		if s.at <= b.at {
			if s.at >= b.at-time.Second && b.usual == 0 {
				usual = max(usual, s.backlog)
			}
			continue
		}
		if e.FirstResult == nil && s.done > b.sent {
			e.FirstResult = since(s)
		}
		if s.backlog > usual && *since(s) <= e.LengthSeconds {
			e.BacklogGone = nil // a stall holds nothing up until its sink is given a result
		}
		if e.FirstResult != nil && e.BacklogGone == nil && rate > 0 && s.backlog <= usual {
			e.BacklogGone = since(s)
		}
		if ms := s.worst.Seconds() * 1000; ms > 0 && (e.LatencyPeakMs == nil || ms > *e.LatencyPeakMs) {
			e.LatencyPeakMs = &ms
		}
	}
	return usual
}

// feltAt reports whether the fault's backlog reached into the second before a time.
func (e *Effect) feltAt(at time.Duration) bool {
	return e.BacklogGone == nil || e.AtSeconds+*e.BacklogGone > (at-time.Second).Seconds()
}
