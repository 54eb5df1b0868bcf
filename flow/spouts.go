package flow

import (
	"cmp"
	"slices"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
)

// addSpout adds a spout of the first type of record that has both its parser and its generator.
func (w *wiring) addSpout(c *component) *events {
	cfg := w.t.Config.Named(c.name)
	parserName, generatorName := spout.ParserName.Get(cfg), spout.GeneratorName.Get(cfg)
	var parsers, generators []config.Part // all that would do
	for _, r := range recordTypes {
		parsers = append(parsers, r.parsers()...)
		parserPart, reads := pick(r.parsers(), parserName)
		if !reads {
			continue
		}
		generators = append(generators, r.generators()...)
		generatorPart, makes := pick(r.generators(), generatorName)
		if !makes {
			continue
		}
		spec := spout.Spec{Name: c.name, Key: c.name, Parser: cmp.Or(parserPart, "JsonPathParser"), Generator: generatorPart}
		if generatorPart == "" && spec.IsGenerated(w.t) {
			if spec.Silent = true; !w.t.Options.Generate {
				w.report(faultAt(c.line, "%s has no input, and no generator makes the records of %s; want a path, a class or --input", c.name, spec.Parser))
			}
		}
		return r.add(w.t, spec)
	}
	const ownType = "whose records are of a type of its own; want flow.RegisterRecord called for that type"
	switch {
	case !has(parsers, parserName) && has(parser.Parsers.Parts(), parserName):
		spout.ParserName.Fail(cfg, ownType)
	case !has(parsers, parserName):
		config.RejectName(cfg, spout.ParserName, eachOnce(parsers))
	case parserName == "" && has(generator.Generators.Parts(), generatorName):
		spout.GeneratorName.Fail(cfg, ownType)
	case len(generators) == 0:
		spout.GeneratorName.Fail(cfg, "but no generator makes the records of %s, want a path or a class", parserName)
	default:
		config.RejectName(cfg, spout.GeneratorName, eachOnce(generators))
	}
	w.t.Config.Ignore(c.name + ".*")
	return nil
}

// pick returns the name of the part that is asked for. With no name it is the usual one for text, or else the first.
func pick(parts []config.Part, name string) (string, bool) {
	for _, usual := range []string{"StringParser", "RandomSentenceGenerator"} {
		if name == "" && has(parts, usual) {
			return usual, true
		}
	}
	for _, part := range parts {
		if name == "" || part.Answers(name) {
			return part.Name, true
		}
	}
	return "", name == ""
}

func has(parts []config.Part, name string) bool {
	_, found := pick(parts, name)
	return found
}

func eachOnce(parts []config.Part) []config.Part {
	slices.SortFunc(parts, func(a, b config.Part) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(parts, func(a, b config.Part) bool { return a.Name == b.Name })
}
