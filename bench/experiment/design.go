package experiment

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
)

// Experiment is a spec whose cells are ready to run.
type Experiment struct {
	// Record is what is stored. The caller fills in its Command.
	Record   results.Experiment
	Warnings []string

	spec  Spec
	cells []*cell
	used  map[string][]string // the values that each key has in some cell, with secrets masked
	dir   string
	runs  []*results.Run
}

// Design lists an experiment's cells, and checks the settings of each.
func Design(spec Spec) (*Experiment, error) {
	spec.Engines = slices.Clone(spec.Engines)
	for i, name := range spec.Engines {
		part, _, ok := config.Find[engine.New](&engine.Engines, name)
		if spec.Engines[i] = part.Name; !ok {
			return nil, fmt.Errorf("%q is not an engine, want one of %q", name, config.Names(engine.Engines.Parts()))
		}
	}
	apps, err := spec.apps()
	if err := errors.Join(append(spec.check(), err)...); err != nil {
		return nil, err
	}
	e := &Experiment{spec: spec, cells: spec.cells(apps), used: map[string][]string{}}
	e.Record = results.Experiment{Started: time.Now().UTC(), Method: spec.Method, Machine: bench.ThisMachine(), Version: bench.Version()}
	settings := xxh3.New()
	var faults []string
	for _, c := range e.cells {
		e.Record.Cells = append(e.Record.Cells, c.Key)
		if err := e.check(c, settings); err != nil {
			faults = withNew(faults, strings.Split(err.Error(), "\n")...)
		}
	}
	if len(faults) == 0 && !slices.ContainsFunc(e.cells, func(c *cell) bool { return c.Role == results.Subject && c.refusal == nil }) {
		for _, c := range e.cells { // there is nothing to measure
			if c.refusal != nil {
				faults = withNew(faults, c.refusal.Error())
			}
		}
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "\n"))
	}
	if e.Record.Build, err = buildDigest(); err != nil {
		return nil, err
	}
	e.Record.SettingsDigest = fmt.Sprintf("%016x", settings.Sum64())
	return e, e.recordSettings()
}

func withNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// prepare settles a cell's guarantee. If its engine refuses that, the other settings are still checked.
func (c *cell) prepare() (*bench.Trial, error) {
	trial, err := c.order.prepare()
	if refusal, refused := errors.AsType[*bench.RefusalError](err); refused {
		o := c.order
		c.guarantee, c.refusal, o.Set = refusal.Guarantee, refusal, withoutGuarantee(o.Set)
		return o.prepare()
	}
	if err == nil {
		c.guarantee = trial.Plan.Guarantee
	}
	return trial, err
}

// Guarantee returns what is asked of the cell that is Record.Cells[i].
func (e *Experiment) Guarantee(i int) engine.Guarantee { return e.cells[i].guarantee }

// check prepares a cell, and writes all that its runs depend on to digest.
func (e *Experiment) check(c *cell, digest io.Writer) error {
	trial, err := c.prepare()
	if err != nil {
		return err
	}
	if trial.Paced() {
		return fmt.Errorf("the settings of %s pace its input, want no spout.rate or spout.pace; sustain chooses its own rates", c.App)
	}
	if o, has := e.spec.faultOrder(c); has {
		if _, err := o.prepare(); err != nil {
			return fmt.Errorf("the fault test of %s: %w", c.App, err)
		}
	}
	if c.Role == results.Subject && len(e.spec.Apps) == 1 { // otherwise a file's keys for the others would be listed
		e.Warnings = withNew(e.Warnings, trial.Warnings...)
	}
	used, inputs := trial.Config.Used(), trial.Config.Inputs()
	used[guaranteeKey] = string(c.guarantee)
	for key, value := range used {
		e.used[strings.ToLower(key)] = withNew(e.used[strings.ToLower(key)], value)
	}
	fmt.Fprintln(digest, c.Key, used)
	_, _ = digest.Write(c.order.App.Text) // a hash does not fail
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		if info, err := os.Stat(inputs[key]); err == nil && key != "--config" {
			fmt.Fprintln(digest, inputs[key], info.Size())
		}
	}
	return nil
}

// recordSettings also refuses a setting that no cell would get, since a slip would go unnoticed.
func (e *Experiment) recordSettings() (err error) {
	reaches := func(key string) {
		if !slices.ContainsFunc(e.cells, func(c *cell) bool {
			app, _ := c.order.App.Find()
			_, applies := keyFor(app, c.Role, key)
			return applies
		}) {
			err = errors.Join(err, fmt.Errorf("%s is for an application that is not in the experiment; %s stands for each one's prefix", key, everyApp))
		}
	}
	e.Record.Method.Settings = map[string]string{}
	for _, setting := range e.spec.Set {
		key, value, _ := strings.Cut(e.Masked(setting), "=")
		reaches(key)
		e.Record.Method.Settings[key] = value
	}
	for _, axis := range e.spec.Vary {
		reaches(axis.Key)
		if setting := axis.Key + "=" + axis.Values[0]; err == nil && e.Masked(setting) != setting {
			err = fmt.Errorf("--vary names %s, which is a secret or has no effect on any cell", axis.Key)
		}
	}
	return err
}

// Masked returns a KEY=VALUE setting fit to be stored. Its value shows only if
// some cell uses that value openly, so a secret that none uses is masked too.
func (e *Experiment) Masked(setting string) string {
	key, value, _ := strings.Cut(setting, "=")
	if !slices.Contains(e.used[strings.ToLower(key)], config.Masked) {
		for _, values := range e.used {
			if slices.ContainsFunc(values, func(used string) bool {
				return used == strings.TrimSpace(value) || strings.EqualFold(key, jvmOptions)
			}) {
				return setting
			}
		}
	}
	return key + "=" + config.Masked
}

// buildDigest tells this build from others, which a version does not while an engine is being worked on.
func buildDigest() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	code, err := os.ReadFile(self)
	return fmt.Sprintf("%016x", xxh3.Hash(code)), err
}
