// Package experiment runs applications on engines, under equal conditions, and keeps the results.
//
// A [Spec] is what the user asked for. [Design] turns it into cells, and finds
// every fault in their settings before anything starts. [Experiment.Run] then
// verifies each cell and times it, every run in a fresh process: this
// executable, which must pass [ServeCommand] to [Serve]. Package results holds
// what comes of it. Nothing here prints.
package experiment

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/topology"
)

// Spec is an experiment, as the user asked for it.
type Spec struct {
	results.Method // Design fills in its Settings

	Apps, Engines []string
	Parallelism   []int
	Vary          []Axis
	Config        string   // a properties file
	Set           []string // as KEY=VALUE
	InputPaths    map[string]string

	Control, Native, Baseline bool    // add cells of those roles
	Timeout                   float64 // seconds that a run may take beyond its warm-up and window
}

// Axis is a setting and the values to try.
type Axis struct {
	Key    string
	Values []string
}

const (
	// everyApp starts a key that is for each application, in place of its prefix.
	everyApp  = "app."
	embedded  = "go"
	mostCells = 10_000
)

// cell is a cell with the order that its runs share.
type cell struct {
	results.Key
	order order

	guarantee engine.Guarantee
	refusal   error // why its engine cannot give that
}

var guaranteeKey = engine.GuaranteeSetting.Declaration().Keys[0].Name

// isYardstick reports whether cells of a role run with no guarantee, whatever the others have.
// Checkpoints would slow the baseline and so flatter the rest, and a native run keeps no records.
func isYardstick(role results.Role) bool { return role == results.Baseline || role == results.Native }

func withoutGuarantee(set []string) []string {
	return append(slices.Clone(set), guaranteeKey+"="+string(engine.NoGuarantee))
}

// faultOrder returns the order of a cell's fault test, if it has one.
func (s *Spec) faultOrder(c *cell) (o order, has bool) {
	o = c.order
	o.Faults, o.Rate, o.Seconds = s.Faults, s.FaultRate, s.FaultSeconds
	return o, len(s.Faults) > 0 && c.Role == results.Subject && c.refusal == nil
}

// workload names the cells that have the same input and the same answer.
func (c *cell) workload() string {
	return results.Key{App: c.App, Varied: c.Varied}.String() + fmt.Sprint(c.Role == results.Control || c.Role == results.Native)
}

func (s *Spec) check() (faults []error) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }
	if len(s.Engines) == 0 {
		fault("--engines is empty, want at least one")
	}
	if _, ok := Tunings[s.Tuning]; !ok {
		fault("--tuned is %q, want one of %q", s.Tuning, slices.Sorted(maps.Keys(Tunings)))
	}
	if s.MaxWarmupSeconds < s.MinWarmupSeconds {
		fault("--max-warmup is %g, want at least --warmup, which is %g", s.MaxWarmupSeconds, s.MinWarmupSeconds)
	}
	if s.Cores != runtime.NumCPU() && !canPin {
		fault("--cores needs Linux")
	}
	if s.Native && s.Measure == results.Sustain {
		fault("--native cannot be paced, want --measure throughput")
	}
	switch {
	case len(s.Faults) > 0 && (s.FaultRate == 0 || s.FaultSeconds == 0):
		fault("--fault needs a load that every engine holds, want --fault-rate and --fault-runtime with it")
	case len(s.Faults) == 0 && s.FaultRate+s.FaultSeconds > 0:
		fault("--fault-rate and --fault-runtime are for a fault test, want --fault with them")
	}
	for _, path := range s.InputPaths {
		if path == "-" {
			fault("--input is -, but every run reads the input afresh; save it to a file first")
		}
	}
	for name := range s.Clusters {
		if !slices.Contains(s.Engines, name) {
			fault("--cluster names the engine %q, want one of %q", name, s.Engines)
		}
	}
	cells := float64(len(s.Engines) * max(len(s.Parallelism), 1))
	for i, axis := range s.Vary {
		if cells *= float64(len(axis.Values)); slices.ContainsFunc(s.Vary[:i], func(a Axis) bool { return strings.EqualFold(a.Key, axis.Key) }) {
			fault("--vary names %s twice, want one list of values", axis.Key)
		}
	}
	if cells > mostCells {
		fault("the lists make %.0f cells for an application, want up to %d", cells, mostCells)
	}
	return faults
}

// apps returns the applications to compare: those named, or all but those that stand aside.
func (s *Spec) apps() (apps []topology.App, err error) {
	for _, name := range s.Apps {
		app, missing := topology.Find(name)
		if missing == nil && slices.ContainsFunc(apps, func(other topology.App) bool { return other.Name == app.Name && other.Ref().Name != app.Ref().Name }) {
			missing = fmt.Errorf("%s and an earlier file are both named %s, want another name in one of them", name, app.Name)
		}
		apps, err = append(apps, app), errors.Join(err, missing)
	}
	if len(apps) == 0 {
		apps = slices.DeleteFunc(topology.Apps(), func(app topology.App) bool { return app.Aside })
	}
	return apps, err
}

// cells lists the cells in the order to show them.
func (s *Spec) cells(apps []topology.App) (cells []*cell) {
	seen := map[string]bool{}
	add := func(app topology.App, key results.Key, engineName string) {
		if key.App = app.Name; !seen[key.String()] {
			seen[key.String()], cells = true, append(cells, &cell{Key: key, order: s.orderFor(app, key, engineName)})
		}
	}
	onEachEngine := func(app topology.App, role results.Role) {
		for _, varied := range s.variants(app, role) {
			for _, parallelism := range orZero(s.Parallelism) {
				for i, name := range s.Engines {
					if role != results.Native || name != embedded {
						add(app, results.Key{Engine: label(s.Engines, i), Role: role, Parallelism: parallelism, Varied: varied}, name)
					}
				}
			}
			if role == results.Subject && s.Baseline {
				varied = maps.Clone(varied)
				maps.DeleteFunc(varied, func(key, _ string) bool { return strings.EqualFold(key, guaranteeKey) })
				if len(varied) == 0 {
					varied = nil // as it is read back
				}
				add(app, results.Key{Engine: embedded, Role: results.Baseline, Varied: varied}, embedded)
			}
		}
	}
	for _, app := range apps {
		onEachEngine(app, results.Subject)
	}
	control, _ := topology.Find(bench.NativeApp)
	if s.Control && !slices.ContainsFunc(apps, func(app topology.App) bool { return app.Name == control.Name }) {
		onEachEngine(control, results.Control)
	}
	if s.Native {
		onEachEngine(control, results.Native)
	}
	return cells
}

func orZero(values []int) []int {
	if len(values) == 0 {
		return []int{0}
	}
	return values
}

// label tells an engine's second mention from its first.
func label(engines []string, i int) string {
	if earlier := len(slices.DeleteFunc(slices.Clone(engines[:i]), func(name string) bool { return name != engines[i] })); earlier > 0 {
		return fmt.Sprint(engines[i], "#", earlier+1)
	}
	return engines[i]
}

// variants returns every combination of the values that apply to an application.
func (s *Spec) variants(app topology.App, role results.Role) []map[string]string {
	variants := []map[string]string{nil}
	for _, axis := range s.Vary {
		if _, applies := keyFor(app, role, axis.Key); !applies {
			continue
		}
		var more []map[string]string
		for _, variant := range variants {
			for _, value := range axis.Values {
				next := map[string]string{axis.Key: value}
				maps.Copy(next, variant)
				more = append(more, next)
			}
		}
		variants = more
	}
	return variants
}

// keyFor spells a key for one application, and reports whether it is for that one.
func keyFor(app topology.App, role results.Role, key string) (spelt string, applies bool) {
	lower := strings.ToLower(strings.TrimSpace(key))
	if rest, ok := strings.CutPrefix(lower, everyApp); ok {
		return app.Prefix + "." + rest, role != results.Control && role != results.Native
	}
	if lower == guaranteeKey {
		return key, !isYardstick(role)
	}
	if strings.HasPrefix(lower, topology.FilePrefix+".") {
		return key, app.Prefix == topology.FilePrefix
	}
	return key, !slices.ContainsFunc(topology.Apps(), func(other topology.App) bool {
		return other.Name != app.Name && strings.HasPrefix(lower, other.Prefix+".")
	})
}

// spellFor returns those of the settings that are for an application, in its spelling.
func spellFor(app topology.App, role results.Role, settings []string) (its []string) {
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		if spelt, applies := keyFor(app, role, name); applies {
			its = append(its, spelt+setting[len(name):])
		}
	}
	return its
}

// SetFor returns Set as a run of the application gets it.
func (s *Spec) SetFor(app topology.App) []string { return spellFor(app, results.Subject, s.Set) }

// orderFor stacks a cell's settings: the tuning's, the user's, the varied ones, and then what keeps it fair.
func (s *Spec) orderFor(app topology.App, key results.Key, engineName string) order {
	o := order{App: app.Ref(), Engine: engineName, Config: s.Config, Options: topology.Options{Parallelism: key.Parallelism, Replay: !s.NoReplay}}
	if key.Role == results.Subject || key.Role == results.Baseline {
		o.Options.Inputs = s.InputPaths
	}
	o.Target.Address, o.Target.Remote = s.Clusters[engineName]
	o.Target.Native = key.Role == results.Native
	o.Set = slices.Concat(Tunings[s.Tuning][""], Tunings[s.Tuning][engineName])
	given := slices.Clone(s.Set)
	for _, name := range slices.Sorted(maps.Keys(key.Varied)) {
		given = append(given, name+"="+key.Varied[name])
	}
	o.Set = append(o.Set, spellFor(app, key.Role, given)...)
	if isYardstick(key.Role) {
		o.Set = withoutGuarantee(o.Set)
	}
	cfg, err := config.Load(o.Config, o.Set...)
	if err != nil {
		return o // preparing it reports the same
	}
	cfg.Underlay(app.Given)
	text := func(key, usual string) string {
		return config.Text(key, usual, "").Unprefixed().Get(cfg.Scope(app.Prefix))
	}
	fusion := text("topology.fuse", string(engine.FuseForward))
	if key.Role == results.Baseline {
		fusion, o.Options.Parallelism, o.oneThread = string(engine.FuseKeyed), 1, true
	}
	o.Set = append(o.Set, "topology.fuse="+fusion)
	if usual, onJVM := usualJVMOptions(engineName); onJVM {
		o.Set = append(o.Set, fmt.Sprintf("%s=%s -Xmx%dm", jvmOptions, text(jvmOptions, usual), s.HeapMiB))
	}
	return o
}

const jvmOptions = "jvm.options"

func usualJVMOptions(engineName string) (options string, onJVM bool) {
	part, _, _ := config.Find[engine.New](&engine.Engines, engineName)
	for _, setting := range part.Settings {
		if d := setting.Declaration(); d.Keys[0].Name == jvmOptions {
			return d.Default, true
		}
	}
	return "", false
}
