package bench_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/millrace-bench/millrace/apps"
	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine/embedded"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

func prepare(t *testing.T, job bench.Job, settings ...string) *bench.Trial {
	t.Helper()
	var err error
	if job.Config, err = config.Load("", settings...); err != nil {
		t.Fatal(err)
	}
	job.Engine = "go"
	trial, err := bench.Prepare(job)
	if err != nil {
		t.Fatal(err)
	}
	return trial
}

func find(t *testing.T, name string) topology.App {
	t.Helper()
	app, err := topology.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func TestTheEngineAgreesWithTheReferenceHoweverItIsTuned(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		settings := []string{
			fmt.Sprint("co.generator.seed=", seed),
			"topology.fuse=" + []string{"keyed", "forward", "none"}[r.IntN(3)],
			fmt.Sprint("topology.batch_size=", []int{1, 2, 7, 64, 1024}[r.IntN(5)]),
		}
		for _, name := range []string{"left.spout", "right.spout", "fork", "fold", "total", "sweep", "folded.sink", "rest.sink"} {
			settings = append(settings, fmt.Sprintf("co.%s.threads=%d", name, max(1, r.IntN(5)-1)))
		}
		job := bench.Job{App: course, Verify: true, Records: 1 + r.Int64N(1500), Options: topology.Options{Replay: seed%4 == 0}}
		switch seed % 6 {
		case 1: // paced, and stopped while it owes a record
			job.Records, job.Rate, job.Runtime = 0, 20000, 20*time.Millisecond
		case 2:
			settings = append(settings, "co.spout.pace=200", "co.spout.pace_from=1")
		}
		if job.Options.Replay {
			settings = append(settings, "co.generator.count=100")
		}
		result, err := prepare(t, job, settings...).Run(t.Context(), bench.Session{})
		if err != nil {
			t.Fatalf("seed %d, %d records, %v: %v\n%+v", seed, job.Records, settings, err, result)
		}
		if job.Records > 0 && result.Records != job.Records {
			t.Errorf("seed %d: %d records, want %d", seed, result.Records, job.Records)
		}
	}
}

// saboteur spoils one batch on one edge.
type saboteur struct {
	task.Transport
	edge  int
	spoil func(p *task.Parcel, send func(task.Parcel)) bool

	mu   sync.Mutex
	done bool
}

func (s *saboteur) Send(p task.Parcel) {
	s.mu.Lock()
	if !s.done && p.Edge.ID == s.edge && p.Tuples.Len() > 0 {
		s.done = s.spoil(&p, s.Transport.Send)
	}
	s.mu.Unlock()
	s.Transport.Send(p)
}

func sabotage(t *testing.T, app topology.App, s *saboteur, settings ...string) *bench.Result {
	t.Helper()
	trial := prepare(t, bench.Job{App: app, Records: 5000, Verify: true}, append(settings, "topology.fuse=none")...)
	trial.Executor = embedded.Engine{Intercept: func(real task.Transport) task.Transport {
		s.Transport = real
		return s
	}}
	result, err := trial.Run(t.Context(), bench.Session{})
	if !s.done {
		t.Fatal("nothing was spoilt")
	}
	if !errors.Is(err, bench.ErrWrong) || *result.Verified || result.Throughput != 0 || result.Latency != nil {
		t.Fatalf("got %v and %+v, want a wrong answer with no figures", err, result)
	}
	return result
}

func TestVerifyCatchesOneTupleDroppedOrRepeatedOnAnyEdge(t *testing.T) {
	faults := map[string]func(*task.Parcel, func(task.Parcel)) bool{
		"dropped": func(p *task.Parcel, _ func(task.Parcel)) bool {
			p.Tuples = p.Tuples.Slice(0, p.Tuples.Len()-1)
			return true
		},
		"repeated": func(p *task.Parcel, send func(task.Parcel)) bool {
			again := task.Parcel{Edge: p.Edge, From: p.From, To: p.To, Tuples: p.Edge.From.Layout.NewBatch(1024)}
			again.Tuples.Append(p.Tuples.Slice(0, 1))
			send(again)
			return true
		},
	}
	for _, app := range []topology.App{course, find(t, "wc"), find(t, "sd"), find(t, "fd"), find(t, "tt")} {
		for _, edge := range prepare(t, bench.Job{App: app}).Plan.Topology.Edges {
			for name, spoil := range faults {
				t.Run(fmt.Sprintf("%s/%s/%s", app.Name, edge, name), func(t *testing.T) {
					result := sabotage(t, app, &saboteur{edge: edge.ID, spoil: spoil})
					if !strings.Contains(strings.Join(result.Mismatches, "\n"), edge.String()+" carried") {
						t.Errorf("the edge is not named in %q", result.Mismatches)
					}
				})
			}
		}
	}
}

func TestVerifyCatchesTwoTuplesOfOneKeySwapped(t *testing.T) {
	swap := func(p *task.Parcel, _ func(task.Parcel)) bool {
		readings := topology.Tuples[record.Reading](p.Tuples)
		readings[1], readings[2] = readings[2], readings[1]
		return true
	}
	// Every reading but the first is reported, so no count changes: only the digest can tell.
	result := sabotage(t, find(t, "sd"), &saboteur{spoil: swap}, "sd.generator.devices=1", "sd.spike_detector.threshold=0")
	if len(result.Mismatches) != 1 || !strings.Contains(result.Mismatches[0], "digest") {
		t.Errorf("got %q, want the sink's digest alone", result.Mismatches)
	}
}
