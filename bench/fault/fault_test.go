package fault

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/engine"
)

func TestDamageIsTheDifferenceOfTwoMultisets(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		got, _ := newLedger()
		right, _ := newLedger()
		var want Damage
		for range 500 {
			hash, given, due := r.Uint64(), r.Int64N(4), r.Int64N(4)
			for range given {
				got.add(hash)
			}
			for range due {
				right.add(hash)
			}
			if want.Expected, want.Missing = want.Expected+due, want.Missing+max(due-given, 0); due == 0 {
				want.Unexpected += given
			} else {
				want.Repeated += max(given-due, 0)
			}
		}
		if damage, err := got.against(right); err != nil || *damage != want {
			t.Errorf("seed %d: %+v, %v; want %+v", seed, damage, err, want)
		}
		got.close()
		right.close()
	}
}

// At 1,000 records a second, a job is down from 2 s to 3 s, and then does 1,500 a second.
func TestAKnownOutageGivesItsTimes(t *testing.T) {
	var samples []sample
	for ms := int64(0); ms <= 8000; ms += 5 {
		done := min(ms, 2000+max(ms-3000, 0)*3/2)
		s := sample{at: time.Duration(ms) * time.Millisecond, done: done, backlog: float64(ms - done)}
		if ms <= 2000 || ms > 3000 {
			s.worst = time.Duration(ms-done+1) * time.Millisecond
		}
		samples = append(samples, s)
	}
	var e Effect
	e.measure(blow{at: 2 * time.Second, sent: 2000}, samples, 1000)
	if *e.FirstResult != 1.005 || *e.BacklogGone != 2.99 || *e.LatencyPeakMs != 999 {
		t.Errorf("first result %v, backlog gone %v, peak %v", *e.FirstResult, *e.BacklogGone, *e.LatencyPeakMs)
	}
	e = Effect{}
	if e.measure(blow{at: 2 * time.Second, sent: 2000}, samples[:800], 1000); e.FirstResult == nil || e.BacklogGone != nil {
		t.Errorf("a run that ends with a backlog gives %+v", e)
	}
}

// A sink is stalled from 1 s to 3 s, and is given its first result at 2 s.
func TestAStallThatBitesLateHasABacklog(t *testing.T) {
	var samples []sample
	for ms := int64(0); ms <= 4000; ms += 5 {
		done := ms
		if ms > 2000 && ms <= 3000 {
			done = 2000
		}
		samples = append(samples, sample{at: time.Duration(ms) * time.Millisecond, done: done, backlog: float64(ms - done)})
	}
	e := Effect{LengthSeconds: 2}
	if e.measure(blow{at: time.Second, sent: 1000}, samples, 1000); *e.BacklogGone != 2.005 {
		t.Errorf("the backlog is gone after %v s", *e.BacklogGone)
	}
}

// At 1,000 records a second, a job is down from 2 s to 4 s, with a second fault at 3.5 s. It then does 2,000 a second.
func TestAnEarlierFaultsBacklogIsNotTheUsualOne(t *testing.T) {
	test := &Test{
		run: &engine.Run{Load: engine.Load{Rate: 1000}}, planned: make([]Planned, 2),
		blows: []blow{{at: 2 * time.Second, sent: 2000}, {at: 3500 * time.Millisecond, sent: 2000}},
	}
	for ms := int64(0); ms <= 8000; ms += 5 {
		done := min(ms, 2000+max(ms-4000, 0)*2)
		test.samples = append(test.samples, sample{at: time.Duration(ms) * time.Millisecond, done: done, backlog: float64(ms - done)})
	}
	if e := test.Effects(); e[0].BacklogGone != nil || *e[1].BacklogGone != 2.495 {
		t.Errorf("the backlog is gone after %v and %v s", e[0].BacklogGone, *e[1].BacklogGone)
	}
}
