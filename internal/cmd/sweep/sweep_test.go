package main

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/millrace-bench/millrace/apps"
	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	_ "github.com/millrace-bench/millrace/engine/embedded"
	"github.com/millrace-bench/millrace/topology"
)

func sweep(args ...string) (stdout string, err error) {
	var out bytes.Buffer
	cmd := command()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(new(bytes.Buffer))
	err = cmd.Execute()
	return out.String(), err
}

func shown(t *testing.T, s sheet, args ...string) string {
	t.Helper()
	out, _ := sweep(append(args, "--show", saved(t, s))...)
	return out
}

func saved(t *testing.T, s sheet) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cells.json")
	if err := s.save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// passing returns a sheet that meets every target.
func passing() (s sheet) {
	for _, a := range apps {
		for _, v := range variationsOf(a) {
			r := run{Throughput: 1e6, MBPerSecond: 100, WallSeconds: 0.05, LeastShare: 0.5}
			switch v.name {
			case twoTasks, eightTasks:
				r.Throughput, v.against = 2e6, fromFile
			case memoryWatch:
				r.WallSeconds, r.Memory = 601, slices.Repeat([]int64{50 << 20}, memorySamples)
			}
			if v.against == "" {
				v.against = base
			}
			s.Cells = append(s.Cells, cell{App: a.name, Variation: v.name, Against: v.against, Runs: []run{r}})
		}
	}
	return s
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		name, variation string
		apps            int
		change          func(*cell, *run)
		want            string
	}{
		{"all clear", base, 0, nil, "met met met met met met"},
		{"four do not scale", twoTasks, 4, func(_ *cell, r *run) { r.Throughput = 1.4e6 }, "met met met met met met"},
		{"five do not", twoTasks, 5, func(_ *cell, r *run) { r.Throughput = 1.4e6 }, "missed met met met met met"},
		{"five leave a task idle", twoTasks, 5, func(_ *cell, r *run) { r.LeastShare = 0.1 }, "missed met met met met met"},
		{"one is slower", twoTasks, 1, func(_ *cell, r *run) { r.Throughput = 0.9e6 }, "met missed met met met met"},
		{"eight beat one but not two", eightTasks, 1, func(_ *cell, r *run) { r.Throughput = 1.3e6 }, "met met missed met met met"},
		{"slow text", toFile + "JsonFormatter", 1, func(_ *cell, r *run) { r.Throughput = 0.4e6 }, "met met met missed met met"},
		{"much text", toFile + "JsonFormatter", 1, func(_ *cell, r *run) { r.Throughput, r.MBPerSecond = 0.4e6, 300 }, "met met met met met met"},
		{"slow start", smallInput, 1, func(_ *cell, r *run) { r.WallSeconds = 0.1 }, "met met met met missed met"},
		{"a failure", smallInput, 1, func(c *cell, _ *run) { c.Runs, c.Failed = nil, "killed" }, "met met met met missed met"},
		{"a skip", smallInput, 1, func(c *cell, _ *run) { c.Runs, c.Skipped = nil, "down" }, "met met met met open met"},
		{"a leak", memoryWatch, 1, func(_ *cell, r *run) { r.Memory[memorySamples-1] = 60 << 20 }, "met met met met met missed"},
		{"a short watch", memoryWatch, 1, func(_ *cell, r *run) { r.WallSeconds = 60 }, "met met met met met open"},
	} {
		s := passing()
		for i, left := 0, c.apps; left > 0; i++ {
			if changed := &s.Cells[i]; changed.Variation == c.variation {
				c.change(changed, &changed.Runs[0])
				left--
			}
		}
		out := shown(t, s)
		if got := strings.Join(regexp.MustCompile(`(?m)^(met|missed|open)\b`).FindAllString(out, -1), " "); got != c.want {
			t.Errorf("%s: the verdicts are %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWorstCellComesFirstBesideItsFormerSelf(t *testing.T) {
	after := passing()
	after.find("voipstream", "Kafka").Runs[0].Throughput = 0.25e6
	out := shown(t, after, "--before", saved(t, passing()))
	if !regexp.MustCompile(`speed-up\nvoipstream +Kafka +0.25 +base +0.25 M/s .* 1 M/s +0.25\n`).MatchString(out) {
		t.Errorf("the table starts\n%.500s", out)
	}
}

func TestFailuresAndSkipsAreNamed(t *testing.T) {
	out, err := sweep("--apps", "wc", "--vary", "source", "--submit", "false", "--services", "false")
	if err == nil || !strings.Contains(out, "FAILED word-count, base: exit status 1") || !strings.Contains(out, "skipped word-count, Kafka: Kafka is down") {
		t.Errorf("the error is %v, and the output\n%s", err, out)
	}
	for _, args := range [][]string{{"--apps", "nope"}, {"--vary", "nope"}, {"--runs", "0"}, {"--time", "0s"}, {"--show", "main.go"}} {
		if out, err := sweep(args...); err == nil || out != "" {
			t.Errorf("%q gave the error %v, and the output %q", args, err, out)
		}
	}
}

// An hour's sweep must not be what finds a new application, or a renamed setting.
func TestTheTableFitsTheApplications(t *testing.T) {
	for _, registered := range topology.Apps() {
		if registered.Aside {
			continue
		}
		chosen, err := chooseApps([]string{registered.Name})
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range variationsOf(chosen[0]) {
			var set []string
			for i, flag := range v.flags {
				if flag == "--set" {
					set = append(set, strings.NewReplacer("=10000000", "=100", "=50000", "=5").Replace(v.flags[i+1])) // large models take seconds to make
				}
			}
			cfg, err := config.Load("", set...)
			if err == nil && set != nil {
				_, err = bench.Prepare(bench.Job{App: registered, Config: cfg, Engine: "go"})
			}
			if err != nil {
				t.Errorf("%s, %s: %v", registered.Name, v.name, err)
			}
		}
	}
}
