package flow

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

func init() { topology.Assemble = assemble }

const (
	maxComponents  = 200
	maxRunSettings = 200
	maxFaults      = 100
)

// file is a topology file, with what is wrong in it whatever the settings.
type file struct {
	path       string
	components []*component // spouts, bolts and sinks, each as the file has them
	given      []config.Entry
	faults     []fault
}

// component is a spout, bolt or sink of a file.
type component struct {
	name   string
	role   topology.Role
	line   int
	build  New                 // of a bolt; nil if it names none
	part   config.Part         // of a bolt
	items  map[string][]string // where each item of a setting is
	from   *node               // nil if it is left out
	inputs []*component
	takers []*component
	broken bool // it cannot be wired, and a fault says why
}

func assemble(path string, text []byte) (topology.App, error) {
	f := &file{path: path}
	top, err := readDocument(path, text)
	if err != nil {
		wrong, _ := errors.AsType[fault](err)
		return topology.App{}, fmt.Errorf("%s: %w", f.where(max(wrong.line, 1)), err)
	}
	if top.kind != yaml.MappingNode {
		return topology.App{}, fmt.Errorf("%s: the file holds no topology, want the keys spouts, bolts and sinks", f.where(1))
	}
	app := topology.App{Name: nameFor(path), Prefix: topology.FilePrefix, Summary: "from " + path, Wire: f.wire}
	sections := map[string]*node{}
	for _, n := range f.members(top) {
		switch keys := []string{"name", "summary", "settings", "spouts", "bolts", "sinks"}; {
		case slices.Contains(keys, n.key):
			sections[n.key] = n
		case !strings.HasPrefix(n.key, "x-"): // a place for anchors
			f.fail(n.line, "%q is not a key of a topology file, want %s%s", n.key, strings.Join(keys, ", "), config.DidYouMean(n.key, keys))
		}
	}
	if n := sections["name"]; n != nil {
		if app.Name = n.text; !plainName.MatchString(n.text) || isTaken(n.text) {
			app.Name = nameFor(path)
			f.fail(n.line, "name is %q, want %s, and not an application's own", n.text, wantName)
		}
	}
	if n := sections["summary"]; n != nil {
		app.Summary = strings.Join(strings.Fields(n.text), " ")
	}
	f.readRunSettings(sections["settings"], "")
	for _, role := range []topology.Role{topology.SpoutRole, topology.BoltRole, topology.SinkRole} {
		f.readSection(role, sections[string(role)+"s"])
	}
	f.link()
	app.Given = f.given
	return app, nil
}

const wantName = "up to 60 letters, digits, - and _, with a letter first"

var (
	plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,59}$`)
	notPlain  = regexp.MustCompile(`^[^A-Za-z0-9]+|[^A-Za-z0-9_-]+`)
)

// nameFor makes a name that is fit for a cluster's job, and that results cannot confuse with an application's.
func nameFor(path string) string {
	name := strings.Trim(notPlain.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "-"), "-")
	if name = cmp.Or(name[:min(len(name), 60)], "topology"); isTaken(name) {
		return name + "-file"
	}
	return name
}

func isTaken(name string) bool {
	_, err := topology.Find(name)
	return err == nil
}

func (f *file) where(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

func (f *file) fail(line int, format string, args ...any) {
	if len(f.faults) < maxFaults {
		f.faults = append(f.faults, faultAt(line, format, args...))
	}
}

// members returns those of a mapping, which may be nil or empty. Anything else is a fault, and so is a key that repeats.
func (f *file) members(n *node) (members []*node) {
	if n == nil || n.isEmpty() {
		return nil
	}
	if n.kind != yaml.MappingNode {
		f.fail(n.line, "%s holds a list or a single value, want keys with values, as in NAME: ...", n.key)
		return nil
	}
	seen := map[string]int{}
	for _, m := range n.within {
		if line, repeats := seen[m.key]; repeats {
			f.fail(m.line, "%q is here and in line %d, want it once", m.key, line)
		} else {
			seen[m.key], members = m.line, append(members, m)
		}
	}
	return members
}

func (f *file) readSection(role topology.Role, section *node) {
	if role != topology.BoltRole && (section == nil || section.isEmpty()) {
		f.fail(cmp.Or(section, &node{line: 1}).line, "the file has no %ss, want at least one, by name under the key %[1]ss", role)
	}
	for i, n := range f.members(section) {
		if len(f.components) == maxComponents || role == topology.SpoutRole && i == topology.MaxSpouts {
			f.fail(n.line, "%s is one too many, want up to %d spouts and %d components", n.key, topology.MaxSpouts, maxComponents)
			return
		}
		c := &component{name: n.key, role: role, line: n.line, items: map[string][]string{}}
		if c.broken = !f.checkName(c) || n.kind != yaml.MappingNode && !n.isEmpty(); f.named(c.name) == nil {
			f.components = append(f.components, c)
		}
		if members := f.members(n); !c.broken {
			f.readComponent(c, members)
		}
	}
}

// firstWords start the keys that all of a file's spouts or sinks fall back on, and so cannot name a bolt.
var firstWords = []string{"spout", "source", "sink", "parser", "generator"}

func (f *file) checkName(c *component) bool {
	inKeys := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "source", "spout") }
	switch i := slices.IndexFunc(f.components, func(other *component) bool { return inKeys(other.name) == inKeys(c.name) }); {
	case !plainName.MatchString(c.name):
		f.fail(c.line, "a %s is named %q, want %s", c.role, c.name, wantName)
	case i >= 0:
		f.fail(c.line, "%s has the same keys as the %s in line %d, want another name", c.name, f.components[i].role, f.components[i].line)
	case c.role == topology.BoltRole && slices.Contains(firstWords, strings.ToLower(c.name)):
		f.fail(c.line, "a bolt is named %s, which starts the keys of other settings; want another name", c.name)
	default:
		return true
	}
	return false
}

func (f *file) named(name string) *component {
	if i := slices.IndexFunc(f.components, func(c *component) bool { return c.name == name }); i >= 0 {
		return f.components[i]
	}
	return nil
}

func (f *file) readComponent(c *component, members []*node) {
	var settings []*node
	kind := &node{line: c.line}
	for _, n := range members {
		switch {
		case n.key == "from" && c.role != topology.SpoutRole:
			c.from = n
		case n.key == "bolt" && c.role == topology.BoltRole:
			kind = n
		default:
			settings = append(settings, n)
		}
	}
	if c.role == topology.BoltRole {
		var known bool
		if c.part, c.build, known = config.Find[New](&Bolts, kind.text); !known {
			names := config.Names(Bolts.Parts())
			f.fail(kind.line, "the bolt of %s is %q, want bolt: and one of %s%s", c.name, kind.text, strings.Join(names, ", "), config.DidYouMean(kind.text, names))
			c.broken = true
			return
		}
	}
	f.given = append(f.given, config.Entry{Key: c.prefix() + ".", Where: f.where(c.line)})
	f.readSettings(c, c.keys(), settings, "")
}

func (c *component) prefix() string { return topology.FilePrefix + "." + c.name }
