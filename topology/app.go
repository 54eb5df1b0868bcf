package topology

import (
	"fmt"

	"github.com/millrace-bench/millrace/config"
)

// App is an application: a name, its own settings and its wiring.
type App struct {
	Name     string
	Prefix   string // starts its keys, and is its short name
	Summary  string
	Settings []config.Declared
	Wire     func(t *Topology)
	Rating   *Rating // nil unless it has one
	Aside    bool    // it tests the suite, an engine or a server, and is compared only if it is named

	File  *Ref           // set if it was assembled from a file
	Given []config.Entry // the settings in that file
}

var apps config.Registry

// Register adds an application. Call it from an init function.
func Register(app App) {
	apps.Add(config.Part{Name: app.Name, Aliases: []string{app.Prefix}}, app)
}

// Apps lists the applications by name.
func Apps() []App {
	var all []App
	for _, part := range apps.Parts() {
		_, app, _ := config.Find[App](&apps, part.Name)
		all = append(all, app)
	}
	return all
}

// Find returns the application with that name or prefix, or that of a topology file.
func Find(name string) (App, error) {
	if IsFile(name) {
		return readApp(name)
	}
	if _, app, ok := config.Find[App](&apps, name); ok {
		return app, nil
	}
	return App{}, fmt.Errorf("%q is not an application%s", name, config.DidYouMean(name, config.Names(apps.Parts())))
}

// Options are what the command line says of a topology, beside its settings.
type Options struct {
	Parallelism int               // threads of bolts, sinks and file parsing; 0 leaves them to the settings
	Inputs      map[string]string // paths that replace the spouts' own input, by spout; "" stands for every spout
	Replay      bool              // read each input once, then loop over it
	Generate    bool              // every spout is one task of its generator, whatever the settings say
	Bounded     bool              // the run has a limit of time or records, so generators need none
	RunID       uint64            // random, and the same in all of a run's processes; only for telling its messages on a server from others'
}

// Build wires the application. Faults go to cfg, and the topology must not be
// run until [config.Config.Check] has found none.
func Build(app App, cfg *config.Config, options Options) *Topology {
	cfg.Underlay(app.Given)
	t := &Topology{App: app, Config: cfg.Scope(app.Prefix), Options: options}
	t.Declare(t.Config, app.Settings...)
	app.Wire(t)
	for _, check := range t.checks {
		check()
	}
	if app.File == nil { // a file has been checked, by its lines
		t.validate()
	}
	return t
}
