package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/millrace-bench/millrace/bench"
)

// sheet is the outcome of a sweep, as it is saved.
type sheet struct {
	Version string        `json:"version"`
	Machine bench.Machine `json:"machine"`
	Cells   []cell        `json:"cells"`
}

// cell is one application under one variation. It has runs, unless it failed or was skipped.
type cell struct {
	App       string `json:"app"`
	Variation string `json:"variation"`
	Against   string `json:"against"`
	Runs      []run  `json:"runs,omitempty"`
	Failed    string `json:"failed,omitempty"`
	Skipped   string `json:"skipped,omitempty"`
}

type run struct {
	Throughput  float64 `json:"throughput"`
	MBPerSecond float64 `json:"mb_per_second,omitempty"` // of a made input, or of results to files
	WallSeconds float64 `json:"wall_seconds"`            // from the process's start to its exit
	PeakBytes   int64   `json:"peak_bytes,omitempty"`
	LeastShare  float64 `json:"least_share,omitempty"` // see leastShare
	Memory      []int64 `json:"memory,omitempty"`      // resident bytes, at even steps
}

func throughput(r run) float64  { return r.Throughput }
func mbPerSecond(r run) float64 { return r.MBPerSecond }
func wallMillis(r run) float64  { return 1000 * r.WallSeconds }

func (c *cell) add(r run, err error) {
	if reason, ok := errors.AsType[skipped](err); ok {
		c.Runs, c.Skipped = nil, string(reason)
	} else if err != nil {
		c.Runs, c.Failed = nil, err.Error()
	} else {
		c.Runs = append(c.Runs, r)
	}
}

func (c cell) sorted(figure func(run) float64) (values []float64) {
	for _, r := range c.Runs {
		values = append(values, figure(r))
	}
	slices.Sort(values)
	return values
}

// median is 0 for a cell with no runs.
func (c cell) median(figure func(run) float64) float64 {
	values := c.sorted(figure)
	if len(values) == 0 {
		return 0
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// find returns a cell with no runs if the sheet has no such cell.
func (s sheet) find(app, variation string) cell {
	if i := slices.IndexFunc(s.Cells, func(c cell) bool { return c.App == app && c.Variation == variation }); i >= 0 {
		return s.Cells[i]
	}
	return cell{}
}

// speedOver returns how many times faster a cell is than another, or 0 if one has no runs.
func (c cell) speedOver(other cell) float64 {
	switch {
	case c.Runs == nil || other.Runs == nil:
		return 0
	case c.Variation == smallInput:
		return other.median(wallMillis) / c.median(wallMillis)
	case c.Variation == longLines: // its records are not the same work
		return c.median(mbPerSecond) / other.median(mbPerSecond)
	}
	return c.median(throughput) / other.median(throughput)
}

// score is the cell's speed over that of the cell that it is set against, or for a small input over the slowest allowed.
func (s sheet) score(c cell) float64 {
	if c.Variation == smallInput {
		return c.speedOver(cell{Runs: []run{{WallSeconds: startMillis / 1000.0}}})
	}
	return c.speedOver(s.find(c.App, c.Against))
}

func (s sheet) save(path string) error {
	if path == "" {
		return nil
	}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o644)
}

func loadSheet(path string) (s sheet, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	if json.Unmarshal(text, &s) != nil || len(s.Cells) == 0 || s.Cells[0].Variation != base {
		return sheet{}, fmt.Errorf("%s holds no cells, want a file that --save wrote", path)
	}
	return s, nil
}
