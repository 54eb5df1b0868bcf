// Package live serves a run while it goes on: its page at /, /metrics for
// Prometheus, and /health. It only reads the counts that tasks publish anyway,
// so it works on every engine.
package live

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// Address turns [HOST:]PORT into an address to listen on. With no host it is the loopback's.
func Address(text string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%q is no address, want [HOST:]PORT, such as 8080", text)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Server follows one trial. It stands in for the trial's engine, to learn of the run.
type Server struct {
	engine.Engine
	URL string

	trial *bench.Trial
	http  *http.Server
	run   atomic.Pointer[engine.Run] // nil until the engine is started
	pages atomic.Int64

	mu      sync.Mutex // guards the rest
	history []reading
	warmup  float64 // seconds; 0 until it has ended
}

// reading is how many records were done so many seconds after the sources began.
type reading struct {
	seconds float64
	records int64
}

const (
	readEvery    = 500 * time.Millisecond
	mostReadings = 600
)

// Serve listens on an [Address] until Close. Call it before the trial runs.
func Serve(address string, trial *bench.Trial) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{Engine: trial.Executor, URL: "http://" + listener.Addr().String(), trial: trial, history: []reading{{}}}
	trial.Executor = s
	registry := prometheus.NewRegistry()
	prometheus.WrapRegistererWith(prometheus.Labels{"app": trial.App.Name, "engine": trial.Engine}, registry).MustRegister(collector{s})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.page)
	routes.HandleFunc("GET /health", s.health)
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s.http = &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		host, _, _ := net.SplitHostPort(address)
		s.http.Handler = onlyAs(host, routes)
	}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s, nil
}

// onlyAs keeps a web site from reading a loopback server through a name of its own that it points there.
func onlyAs(name string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		if host != name && host != "localhost" && net.ParseIP(host) == nil {
			http.Error(w, "this server answers to localhost and to its address; --serve HOST:PORT names another host", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Close stops serving.
func (s *Server) Close() error { return s.http.Close() }

// Pages returns how often the page was drawn, on the run's own CPU time.
func (s *Server) Pages() int64 { return s.pages.Load() }

// Execute implements engine.Engine.
func (s *Server) Execute(ctx context.Context, run *engine.Run) error {
	s.run.Store(run)
	following, stop := context.WithCancel(ctx)
	defer stop()
	go s.follow(following, run)
	return s.Engine.Execute(ctx, run)
}

func (s *Server) follow(ctx context.Context, run *engine.Run) {
	for every := readEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		now := read(run)
		if now.seconds == 0 || run.Progress.Ended() > 0 {
			continue
		}
		s.mu.Lock()
		if s.warmup == 0 && run.Metrics.Resets() > 0 {
			s.warmup = now.seconds
		}
		if s.history = append(s.history, now); len(s.history) > mostReadings {
			s.history, every = everyOther(s.history), 2*every
		}
		s.mu.Unlock()
	}
}

func everyOther(all []reading) (kept []reading) {
	for pair := range slices.Chunk(all, 2) {
		kept = append(kept, pair[0])
	}
	return kept
}

// read gives no seconds until the sources have begun.
func read(run *engine.Run) (now reading) {
	if started := run.Progress.View(0).Started; started > 0 {
		_, now.records = run.Progress.Records()
		now.seconds = time.Duration(run.Now() - started).Seconds()
	}
	return now
}

func (s *Server) window() *results.Window {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &results.Window{WarmupSeconds: s.warmup}
	for i, now := range s.history[1:] {
		before := s.history[i]
		w.Timeline = append(w.Timeline, results.Sample{Seconds: now.seconds, Throughput: float64(now.records-before.records) / (now.seconds - before.seconds)})
	}
	return w
}

// faults lists the checks that are failing.
func faults(run *engine.Run) (found []string) {
	for _, tasks := range run.Metrics.Components {
		for _, task := range tasks {
			task.Update(func(c *metrics.Counts) {
				for _, fault := range slices.Sorted(maps.Keys(c.Faults)) {
					found = append(found, task.Component+": "+fault)
				}
			})
		}
	}
	return slices.Compact(found)
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	run := s.run.Load()
	if run == nil || read(run).seconds == 0 {
		http.Error(w, "starting", http.StatusServiceUnavailable)
	} else if found := faults(run); len(found) > 0 {
		http.Error(w, strings.Join(found, "\n"), http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}
