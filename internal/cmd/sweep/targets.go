package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	startMillis = 100
	atWorkShare = 0.2     // of a component's tuples, for one of two tasks to count as at work
	flatGrowth  = 1.1     // from a run's second quarter to its last
	flatSlack   = 4 << 20 // bytes beyond that, for the collector's own swing
)

// outcome is how one application stands to a target.
type outcome int

const (
	unmeasured outcome = iota
	clears
	fallsShort
	exempt
)

func clearsIf(ok bool) outcome {
	if ok {
		return clears
	}
	return fallsShort
}

type target struct {
	text    string
	spared  int                                            // applications that may fall short
	subject string                                         // the variations that it is about start with this
	judge   func(s sheet, a app, c cell) (outcome, string) // of one such cell, which has runs
}

var targets = []target{
	{"from a file, parallelism 2 with both tasks at work is 1.5 times parallelism 1, on twelve of the sixteen", 4, twoTasks, scalesToTwo},
	{"from a file, parallelism 2 is slower than parallelism 1 on none", 0, twoTasks, noSlower},
	{"parallelism 8 keeps 70% of the best", 0, eightTasks, keepsAtEight},
	{"text to a file keeps half of the null sink's throughput, or reaches 300 MB/s", 0, toFile, writesFast},
	{"a run of 1,000 records starts and ends in under 100 ms", 0, smallInput, startsFast},
	{"memory is flat over ten minutes, where state is bounded", 0, memoryWatch, staysFlat},
}

func scalesToTwo(s sheet, _ app, c cell) (outcome, string) {
	ratio, share := s.score(c), c.median(func(r run) float64 { return r.LeastShare })
	if share < atWorkShare {
		return fallsShort, fmt.Sprintf("%.2f, and one task had %.0f%% of the tuples", ratio, 100*share)
	}
	return clearsIf(ratio >= 1.5), fmt.Sprintf("%.2f", ratio)
}

func noSlower(s sheet, _ app, c cell) (outcome, string) {
	return clearsIf(s.score(c) >= 1), fmt.Sprintf("%.2f", s.score(c))
}

func keepsAtEight(s sheet, a app, c cell) (outcome, string) {
	kept := min(s.score(c), c.speedOver(s.find(a.name, twoTasks)))
	return clearsIf(kept >= 0.7), fmt.Sprintf("%.0f%%", 100*kept)
}

func writesFast(s sheet, _ app, c cell) (outcome, string) {
	kept, speed := s.score(c), c.median(mbPerSecond)
	return clearsIf(kept >= 0.5 || speed >= 300), fmt.Sprintf("%s %.0f%% at %.0f MB/s", strings.TrimPrefix(c.Variation, toFile), 100*kept, speed)
}

func startsFast(_ sheet, _ app, c cell) (outcome, string) {
	return clearsIf(c.median(wallMillis) < startMillis), fmt.Sprintf("%.0f ms", c.median(wallMillis))
}

func staysFlat(_ sheet, a app, c cell) (outcome, string) {
	r := c.Runs[0]
	if len(r.Memory) < memorySamples*9/10 {
		return unmeasured, "it ended early, or this is not Linux"
	}
	early, late := growth(r.Memory)
	figures := humanize.IBytes(uint64(early)) + " to " + humanize.IBytes(uint64(late))
	switch {
	case a.grows != "":
		return exempt, figures + ", with " + a.grows
	case r.WallSeconds < soakTime.Seconds():
		return unmeasured, fmt.Sprintf("%s, in only %.0f s", figures, r.WallSeconds)
	}
	return clearsIf(float64(late) <= flatGrowth*float64(early)+flatSlack), figures
}

// of judges an application by its worst cell, and gives the figures of those that do not clear the bar.
func (t target) of(s sheet, a app) (worst outcome, figures []string) {
	var outcomes []outcome
	for _, c := range s.Cells {
		if c.App != a.name || !strings.HasPrefix(c.Variation, t.subject) || c.Skipped != "" {
			continue
		}
		o, figure := fallsShort, "a run failed"
		if c.Failed == "" {
			o, figure = t.judge(s, a, c)
		}
		if outcomes = append(outcomes, o); o != clears {
			figures = append(figures, figure)
		}
	}
	if len(outcomes) == 0 {
		return unmeasured, nil
	}
	return slices.Max(outcomes), figures
}

// verdict is open while the applications that were not measured could still decide it.
func (t target) verdict(counts map[outcome]int) string {
	switch {
	case counts[fallsShort] > t.spared:
		return "missed"
	case counts[fallsShort]+counts[unmeasured] > t.spared:
		return "open"
	}
	return "met"
}
