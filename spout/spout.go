// Package spout brings records into a topology.
//
// An application calls [From], and settings choose the rest: a class of spout,
// and its parser or generator. A class only fetches text ([Register]), receives
// it from outside ([RegisterLive]) or makes records ([RegisterRecords]).
// Parsing, bad lines, stream time, acknowledgement and --replay are written here
// once, for all classes. Package sink is the other end.
package spout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/topology"
)

var (
	className   = config.Text("spout.class", "", "the class; `FileSpout` if a path is set, and otherwise `GeneratorSpout`")
	threads     = config.Int("spout.threads", 1, config.Between(1, topology.MaxThreads), "the tasks of a generator, Kafka or RabbitMQ spout, or the goroutines that parse a file")
	logicalRate = config.Int("spout.logical_rate", 1000, config.Between(1, 1e15), "records a second of event time, where the format has no timestamp")

	// ParserName and GeneratorName choose those parts.
	ParserName    = config.Text("spout.parser", "", "the parser; the application's own if unset")
	GeneratorName = config.Text("spout.generator", "", "the generator; the application's own if unset")

	// Settings are those of every spout.
	Settings = []config.Declared{className, threads, ParserName, GeneratorName, logicalRate, idleTimeout, generator.Seed, generator.Count}
)

// Spec says how a spout is named, and what it uses unless settings say otherwise.
type Spec struct {
	Name        string // the component's; "spout" if empty
	Key         string // its name in settings: <prefix>.<Key>.spout.path
	Parser      string
	Generator   string
	LogicalRate int  // 1000 if 0
	Silent      bool // it emits nothing, whatever its class
	Yields      bool // if live, it usually holds no other spout back while it is silent
}

func (s Spec) name() string { return cmp.Or(s.Name, "spout") }

// Rate returns the spout's logical records a second, by the application's settings.
func (s Spec) Rate(app config.Scope) int {
	cfg := app.Named(s.Key)
	rate, set := logicalRate.Lookup(cfg)
	if !set && s.LogicalRate > 0 {
		return logicalRate.Settle(cfg, s.LogicalRate)
	}
	return rate
}

// IsSetUp reports whether the user chose a class or an input for the spout.
func (s Spec) IsSetUp(t *topology.Topology) bool {
	setup := s.setup(t)
	return className.Get(setup.Config) != "" || setup.Path() != ""
}

// Class returns the spout's class as the user spelt it, if at all.
func (s Spec) Class(t *topology.Topology) string { return className.Get(s.setup(t).Config) }

// IsGenerated reports whether the spout runs on a generator.
func (s Spec) IsGenerated(t *topology.Topology) bool {
	_, chosen, _ := s.setup(t).class()
	return chosen.generated
}

// UsesParser reports whether the spout's parser is the given one.
func (s Spec) UsesParser(t *topology.Topology, part config.Part) bool {
	return part.Answers(cmp.Or(ParserName.Get(s.setup(t).Config), s.Parser))
}

// Setup is what a class is told about the spout that it is to be.
type Setup struct {
	Topology *topology.Topology
	Config   config.Scope
	Spec     Spec
	Number   int    // among the topology's spouts, from 0
	input    string // from --input
}

func (s Spec) setup(t *topology.Topology) *Setup {
	inputs := t.Options.Inputs
	return &Setup{
		Topology: t, Config: t.Config.Named(s.Key), Spec: s, Number: len(t.With(topology.SpoutRole)),
		input: cmp.Or(inputs[s.name()], inputs[s.Key], inputs[""]),
	}
}

// class is a registered class of spout. One of its fields is set.
type class struct {
	text      func(*Setup) Input
	live      func(*Setup) Live
	records   any // a func(*Setup) OpenRecords[R]
	generated bool
}

// Classes holds the classes of spout.
var Classes config.Registry

// Register adds a class that fetches text for a parser. Call it from an init function.
func Register(part config.Part, build func(*Setup) Input) { Classes.Add(part, class{text: build}) }

func (s *Setup) class() (config.Part, class, bool) {
	if s.Topology.Options.Generate {
		return config.Find[class](&Classes, generatorClass)
	}
	part, chosen, ok := config.Choose[class](&Classes, s.Config, className, s.usualClass())
	if ok && s.input != "" && !readsPath(part) {
		part, chosen, ok = config.Find[class](&Classes, className.Settle(s.Config, fileClass))
	}
	return part, chosen, ok
}

func (s *Setup) usualClass() string {
	if s.Path() != "" {
		return fileClass
	}
	return generatorClass
}

func readsPath(part config.Part) bool {
	return slices.ContainsFunc(part.Settings, func(d config.Declared) bool {
		return d.Declaration().Keys[0] == Path.Declaration().Keys[0]
	})
}

// supply is a spout's records before they have places.
type supply[R any] struct {
	plugins string
	tasks   int
	open    func(env topology.Env) (reader[R], error)
	topology.SpoutPlugin
}

// From adds a spout that emits records of type R.
func From[R any](t *topology.Topology, spec Spec) *topology.Stream[R] {
	setup := spec.setup(t)
	cfg := setup.Config
	cfg.Accept(Settings...)
	cfg.AcceptParts(slices.Concat(Classes.Parts(), parser.Of[R](spec.Parser).Parts(), config.PartsOf[generator.New[R]](&generator.Generators)))
	cfg.Ignore("parser.threads", "spout.socket.queue_size", "kafka.zookeeper.path", "kafka.consumer.id")
	usualParser, _, _ := config.Find[parser.New[R]](&parser.Parsers, spec.Parser)
	usualGenerator, _, _ := config.Find[generator.New[R]](&generator.Generators, spec.Generator)
	t.Declare(t.Config, slices.Concat(usualParser.Settings, usualGenerator.Settings)...)
	if setup.Number == 0 {
		t.AfterWiring(func() { checkInputNames(t) })
	}

	s := supply[R]{tasks: 1}
	parsers := chooseParser[R](setup)
	switch part, chosen, ok := setup.class(); {
	case !ok:
	case spec.Silent:
		s = silent[R]()
	case chosen.generated:
		s = generated[R](setup)
	case chosen.text != nil:
		s = parsed(chosen.text(setup), parsers)
		s.plugins = part.Name + ", " + parsers.name
	case chosen.live != nil:
		s = arriving(setup, chosen.live(setup), parsers)
		s.plugins = part.Name + ", " + parsers.name
	default:
		s = made[R](setup, chosen.records)
		s.plugins = part.Name
	}
	if s.Format = parsers.format(); !s.Live {
		if t.Options.Replay {
			s = replayed(setup, s)
		}
		s.Open = newStamper[R](setup, spec.Rate(t.Config)).opener(s.open)
	}
	return topology.AddSpout[R](t, &topology.Node{Name: spec.name(), Key: spec.Key, Tasks: s.tasks, Plugins: s.plugins, Spout: s.SpoutPlugin})
}

func checkInputNames(t *topology.Topology) {
	var names, keys []string
	for _, n := range t.With(topology.SpoutRole) {
		names, keys = append(names, n.Name), append(keys, n.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Options.Inputs)) {
		if name != "" && !slices.Contains(names, name) && !slices.Contains(keys, name) {
			t.Config.Fail(fmt.Errorf("--input names the spout %q, want one of %q", name, names))
		}
	}
}
