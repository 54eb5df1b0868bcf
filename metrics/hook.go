package metrics

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	gometrics "github.com/rcrowley/go-metrics"

	"github.com/millrace-bench/millrace/config"
)

var (
	enabled   = config.Bool("metrics.enabled", false, "turns the reporters on").Unprefixed()
	reporters = config.List(config.Choice("metrics.reporter", []string{"console", "csv", "slf4j"},
		"where the figures go; csv if only `metrics.output` is set"), "console").Unprefixed()
	output = config.Text("metrics.output", "", "the folder of the CSV files; the temporary folder if unset").Unprefixed()
	period = config.Int("metrics.interval.value", 5, config.Between(1, 100000), "the period of the reports").Unprefixed().
		Or("metrics.interval").Unprefixed()
	unit     = config.Choice("metrics.interval.unit", []string{"seconds", "milliseconds", "minutes", "hours"}, "the period's unit").Unprefixed()
	onlySink = config.Bool("metrics.onlySink", false, "reports the sinks only").Unprefixed()

	// Settings are the hook's settings.
	Settings = []config.Declared{enabled, reporters, output, period, unit, onlySink}

	units = map[string]time.Duration{"milliseconds": time.Millisecond, "seconds": time.Second, "minutes": time.Minute, "hours": time.Hour}
)

// Hook reports a run's figures periodically, under storm-applications' names.
// It reads the counts that engines keep anyway, so tasks do nothing more for it.
type Hook struct {
	period   time.Duration
	kinds    []string
	folder   string
	onlySink bool

	run       *Run
	meters    gometrics.Registry
	reporters []reporter
	seconds   *secondFiles // nil without the csv reporter
}

// reporter writes one period's series.
type reporter func(now time.Time, all []series) error

// series is one figure of one task at one moment.
type series struct {
	name  string
	meter gometrics.Meter
	times *Histogram // of a timer
	own   *Own       // of a bolt's own metric
}

// NewHook reads the hook's settings. It returns nil if they leave it off.
func NewHook(cfg config.Scope) *Hook {
	cfg.Accept(Settings...)
	if !enabled.Get(cfg) {
		return nil
	}
	h := &Hook{period: time.Duration(period.Get(cfg)) * units[unit.Get(cfg)], folder: output.Get(cfg), onlySink: onlySink.Get(cfg)}
	var named bool
	if h.kinds, named = reporters.Lookup(cfg); !named && h.folder != "" {
		h.kinds = []string{"csv"}
	}
	if h.folder == "" {
		h.folder = os.TempDir()
	}
	return h
}

// Start reports on run until stop is called, which reports the last period and
// returns any failure to write. The console and the log go to log.
func (h *Hook) Start(run *Run, log io.Writer) (stop func() error, err error) {
	h.run, h.meters = run, gometrics.NewRegistry()
	if slices.Contains(h.kinds, "csv") {
		if err := os.MkdirAll(h.folder, 0o755); err != nil {
			return nil, fmt.Errorf("metrics.output: %w", err)
		}
		files := &csvFiles{folder: h.folder, begun: map[string]bool{}}
		h.reporters, h.seconds = append(h.reporters, files.report), &secondFiles{files: files, last: map[string]int64{}}
	}
	if slices.Contains(h.kinds, "console") {
		h.reporters = append(h.reporters, consoleReporter(log))
	}
	if slices.Contains(h.kinds, "slf4j") {
		h.reporters = append(h.reporters, logReporter(log))
	}
	h.sample() // starts the meters
	done, result := make(chan struct{}), make(chan error)
	go func() { result <- h.loop(done) }()
	return func() error {
		close(done)
		defer h.meters.UnregisterAll()
		return <-result
	}, nil
}

func (h *Hook) loop(done <-chan struct{}) (err error) {
	reports, seconds := time.NewTicker(h.period), time.NewTicker(time.Second)
	defer reports.Stop()
	defer seconds.Stop()
	for err == nil {
		select {
		case now := <-seconds.C:
			err = h.mark(now)
		case now := <-reports.C:
			err = h.report(now)
		case <-done:
			return errors.Join(h.mark(time.Now()), h.report(time.Now()))
		}
	}
	return err
}

// mark keeps the meters' moving rates fresh, and writes DSPBench's row for the second.
func (h *Hook) mark(now time.Time) error {
	h.sample()
	if h.seconds == nil {
		return nil
	}
	return h.seconds.report(now, h.reported())
}

func (h *Hook) report(now time.Time) (err error) {
	all := h.sample()
	for _, write := range h.reporters {
		err = errors.Join(err, write(now, all))
	}
	return err
}

func (h *Hook) reported() [][]*Task {
	return slices.DeleteFunc(slices.Clone(h.run.Components), func(tasks []*Task) bool { return h.onlySink && !tasks[0].IsSink })
}

// sample brings the meters up to the tasks' counts, and returns all series.
func (h *Hook) sample() []series {
	var all []series
	for _, task := range slices.Concat(h.reported()...) {
		add := func(figure string, count int64, times *Histogram) {
			name := fmt.Sprintf("%s.%s.%d", figure, task.Component, task.Number)
			meter := gometrics.GetOrRegisterMeter(name, h.meters)
			meter.Mark(max(count-meter.Count(), 0)) // a count falls back at a restart from a checkpoint
			all = append(all, series{name: name, meter: meter.Snapshot(), times: times})
		}
		var c Counts
		task.Update(c.Add)
		if !task.IsSink {
			add("emitted", c.Emitted, nil)
		}
		if !task.IsSpout {
			add("received", c.In(), nil)
			add("execute-latency", c.In(), &c.Execute)
		}
		if c.Complete.Count() > 0 {
			add("complete-latency", c.Complete.Count(), &c.Complete)
		}
		if task.IsSink {
			add("complete-latency", c.In(), &c.Latency)
		}
		for _, tally := range c.Tallies {
			add("tally."+slug(tally.Name), tally.Count, nil)
		}
		for _, own := range c.Own {
			add("metric."+slug(own.Name), own.Count, nil)
			all[len(all)-1].own = &own
		}
	}
	return all
}

// slug makes a name in words a part of a series' name.
func slug(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, ",", ""), " ", "-") }
