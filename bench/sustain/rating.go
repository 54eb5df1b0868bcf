package sustain

import (
	"math"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
)

// The limits of a rating, beside [results.GeneratorLimit].
const (
	ResponseLimit results.Limit = "response_time"
	MemoryLimit   results.Limit = "memory"
)

// Rating is the largest size at which a rated application kept its deadlines.
type Rating struct {
	App    string `json:"app"`
	Engine string `json:"engine"`
	Name   string `json:"name"`   // of the size
	Size   int    `json:"rating"` // 0 if none was held
	// Estimate says why the run at that size does not count as the benchmark's own. It is empty if it does.
	Estimate []string `json:"estimate,omitempty"`
	// Limit is what the smallest size that was not held met first, if there was one.
	Limit    results.Limit `json:"limit,omitempty"`
	Attempts []Attempt     `json:"attempts"` // in the order made
	Machine  bench.Machine `json:"machine"`
}

// Attempt is one run at one size.
type Attempt struct {
	Size  int           `json:"size"`
	Limit results.Limit `json:"limit,omitempty"` // empty if it was held
	Cause string        `json:"cause,omitempty"` // how the limit showed
	// Second is how much stream time had reached the sinks when it showed, if that is known.
	Second int64         `json:"second,omitempty"`
	Result *bench.Result `json:"result,omitempty"` // none if memory ran out
}

// Bracket returns the attempt at the largest size that was held, and that at the smallest that was not. Either may be nil.
func (r *Rating) Bracket() (held, missed *Attempt) {
	for i := range r.Attempts {
		switch a := &r.Attempts[i]; {
		case a.Limit == "" && (held == nil || a.Size > held.Size):
			held = a
		case a.Limit != "" && (missed == nil || a.Size < missed.Size):
			missed = a
		}
	}
	return held, missed
}

func (r *Rating) add(a Attempt) {
	r.Attempts = append(r.Attempts, a)
	held, missed := r.Bracket()
	if held != nil {
		r.Size, r.Estimate = held.Size, held.Result.Estimate
	}
	if missed != nil {
		r.Limit = missed.Limit
	}
}

// firstSizeStride is wider than a rate's, since a short run says little about hours of growing state.
const firstSizeStride = 1.5

// search tries sizes from a guess, until the largest that was held and the
// smallest that was not are neighbours, or within precision of each other.
func (r *Rating) search(guess, largest int, try func(size int) error) error {
	for size, stride := min(max(guess, 1), largest), firstSizeStride; ; stride = min(stride*stride, 4) {
		if err := try(size); err != nil {
			return err
		}
		switch held, missed := r.Bracket(); {
		case held == nil && size == 1, missed == nil && size == largest:
			return nil
		case held == nil:
			size = max(int(float64(size)/stride), 1)
		case missed == nil:
			size = min(int(math.Ceil(float64(size)*stride)), largest)
		case missed.Size <= max(held.Size+1, int(float64(held.Size)*precision)):
			return nil
		default:
			size = (held.Size + missed.Size) / 2
		}
	}
}
