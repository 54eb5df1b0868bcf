package parser

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

const maxSteps = 32

var paths = bindings("parser.paths", "`field=path`, such as `id=user.id` or `tag=tags[0]`", "where fields are; any other is the member of its own name. `\\.` is a dot in a name",
	func(p binding) bool {
		steps := stepsOf(p.value)
		return len(steps) <= maxSteps && !slices.Contains(steps, "")
	})

func init() {
	Parsers.Add(config.Part{
		Name:     "JsonPathParser",
		Summary:  "one JSON object a line, with paths mapped to any record by settings",
		Settings: slices.Concat([]config.Declared{paths}, mappedSettings),
	}, newFormat(newJSONPaths))
}

var pathMarks = strings.NewReplacer(`\.`, ".", ".", "\n", "[", "\n", "]", "")

func stepsOf(path string) []string {
	return strings.Split(pathMarks.Replace(strings.TrimPrefix(path, "$.")), "\n")
}

// step is a member or an element that some paths pass through, or end in.
type step struct {
	name    string
	index   int // -1 unless the name is a number
	next    []*step
	targets []int
}

func (s *step) to(name string) *step {
	for _, next := range s.next {
		if next.name == name {
			return next
		}
	}
	return nil
}

type jsonPaths struct {
	converter
	targets []Target
	paths   []string
	top     step
	json    JSON
	found   []Raw // by target
}

func newJSONPaths(cfg config.Scope, targets []Target) format {
	p := &jsonPaths{converter: newConverter(cfg), targets: targets, paths: sources(targets, paths, cfg), found: make([]Raw, len(targets))}
	for i := range targets {
		p.paths[i] = cmp.Or(p.paths[i], targets[i].Name)
		at, nested := &p.top, false
		for _, name := range stepsOf(p.paths[i]) {
			if nested = nested || len(at.targets) > 0; at.to(name) == nil {
				index, err := strconv.Atoi(name)
				if err != nil {
					index = -1
				}
				at.next = append(at.next, &step{name: name, index: index})
			}
			at = at.to(name)
		}
		if at.targets = append(at.targets, i); nested || len(at.next) > 0 {
			paths.Fail(cfg, "but %s and another path lie one within the other, want a value or its parts", p.paths[i])
		}
	}
	return p
}

func (p *jsonPaths) read(line string, values []record.Value) (_ bool, err error) {
	clear(p.found)
	p.json.reset(line)
	p.follow(&p.top)
	if err := p.json.Err(); err != nil {
		return false, err
	}
	for i, raw := range p.found {
		switch t := &p.targets[i]; {
		case raw != "":
			if values[i], err = p.convert(t, p.json.Text(raw)); err != nil {
				return false, err
			}
		case t.optional:
			values[i] = t.absent()
		default:
			return false, fmt.Errorf("%s is missing or null, want it spelt just so; see parser.paths and parser.optional", p.paths[i])
		}
	}
	return true, nil
}

// follow reads the value that comes next, if a path leads into it.
func (p *jsonPaths) follow(at *step) {
	switch {
	case at == nil:
	case len(at.targets) > 0:
		raw := p.json.Value()
		for _, i := range at.targets {
			p.found[i] = raw
		}
	case p.json.Next() == '{':
		for name := range p.json.Members() {
			p.follow(at.to(name))
		}
	case p.json.Next() == '[':
		index := 0
		for range p.json.Elements() {
			if i := slices.IndexFunc(at.next, func(s *step) bool { return s.index == index }); i >= 0 {
				p.follow(at.next[i])
			}
			index++
		}
	}
}
