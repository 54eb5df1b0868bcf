package bench

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// Response is the slowest result of a sink that has a deadline.
type Response struct {
	Sink       string  `json:"sink"`
	WorstMs    float64 `json:"worst_ms"` // from when its record was due
	DeadlineMs float64 `json:"deadline_ms"`
	Late       bool    `json:"late"`
}

// Responses are those of a paced run, the nearest to its deadline or furthest past it first.
type Responses []Response

// Late reports whether any result missed its deadline.
func (r Responses) Late() bool { return len(r) > 0 && r[0].Late }

// responses leaves out the sinks that have had no result since the warm-up.
// Without a pace or rate no record is due at any time, so there are none.
func responses(run *engine.Run) (all Responses) {
	for _, n := range run.Plan.Topology.Nodes {
		if n.Deadline == 0 || !run.Load.Paced() {
			continue
		}
		total := run.Metrics.Total(n.ID)
		if latency := total.Latency.Summary(); latency != nil {
			deadline := 1000 * n.Deadline.Seconds()
			all = append(all, Response{Sink: cmp.Or(n.Key, n.Name), WorstMs: latency.Max, DeadlineMs: deadline, Late: latency.Max > deadline})
		}
	}
	slices.SortStableFunc(all, func(a, b Response) int { return cmp.Compare(b.WorstMs/b.DeadlineMs, a.WorstMs/a.DeadlineMs) })
	return all
}

// Standing is how a run of a rated application is doing.
type Standing struct {
	StreamSeconds int64         // whose work has reached the sinks
	Responses     Responses     // none before the warm-up has ended
	Generating    time.Duration // what a task of a generator has spent so far, on average
}

func (w *window) standing() *Standing {
	if w.trial.App.Rating == nil {
		return nil
	}
	view := w.run.Progress.View(noTask)
	s := &Standing{StreamSeconds: max(view.Reached.Min(view.Highest).Time/1000, 0)}
	if w.phase == Running {
		s.Responses = responses(w.run)
	}
	for _, n := range w.trial.Plan.Topology.Nodes {
		if n.Spout.Made {
			s.Generating += time.Duration(w.run.Metrics.Total(n.ID).Busy / int64(n.Tasks))
		}
	}
	return s
}

// HasLeadIn reports whether the trial's input starts unpaced and unmeasured.
func (t *Trial) HasLeadIn() bool { return t.load.PaceFrom > 0 }

// noTask asks for the view of an outsider, to whom every source task is another.
const noTask = -1

func (t *Trial) addDeadlines(r *Result, w *window) {
	if r.Responses = responses(w.run); t.App.Rating != nil && t.load.Paced() {
		r.Estimate = t.shortfalls(t.App.Rating, w)
	}
}

// shortfalls lists how a paced run differed from one that counts for the rating.
func (t *Trial) shortfalls(rating *topology.Rating, w *window) (found []string) {
	add := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	if t.load.Pace != 1 {
		add("it did not run in real time")
	}
	if t.load.PaceFrom > 0 {
		add("its first %d s of input ran unpaced", t.load.PaceFrom/1000)
	}
	if *t.Warmup > 0 {
		add("a warm-up was left out")
	}
	if covered := max(w.run.Progress.View(noTask).Highest.Time/1000+1, 0); covered < int64(rating.Seconds) {
		add("it covered %d s of input, not %d", covered, rating.Seconds)
	}
	cfg := t.Plan.Topology.Config
	for _, key := range rating.Fixed {
		i := slices.IndexFunc(t.App.Settings, func(s config.Declared) bool { return s.Declaration().Keys[0].Name == key })
		usual := t.App.Settings[i].Declaration().Default
		if setting := config.Text(key, usual, ""); setting.Get(cfg) != usual {
			add("%s was not %s", setting.Key(cfg), usual)
		}
	}
	if !t.Verify {
		add("it was not verified")
	}
	return found
}
