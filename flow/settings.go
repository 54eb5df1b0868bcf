package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	when       = Formula("when", "of a bolt or a sink: it takes only the events for which this is true")
	sinkFields = FieldNames("fields", "of a sink: the fields that it writes, in order; all if unset")
)

// keys maps each way to spell a key of the component, in lower case, to that key.
func (c *component) keys() map[string]string {
	keys := map[string]string{}
	var own []config.Declared
	var parts []config.Part
	switch c.role {
	case topology.SpoutRole:
		own, parts = spout.Settings, slices.Concat(spout.Classes.Parts(), parser.Parsers.Parts(), generator.Generators.Parts())
	case topology.SinkRole:
		own, parts = append([]config.Declared{when, sinkFields}, sink.Settings...), slices.Concat(sink.Classes.Parts(), formatter.Formatters.Parts())
	default:
		own, parts, keys["threads"] = []config.Declared{when}, []config.Part{c.part}, "threads"
	}
	for _, part := range append(parts, config.Part{Settings: own}) {
		for _, setting := range part.Settings {
			for _, key := range setting.Declaration().Keys {
				if lower := strings.ToLower(key.Name); !key.Unprefixed {
					keys[lower], keys[strings.TrimPrefix(lower, string(c.role)+".")] = key.Name, key.Name
				}
			}
		}
	}
	return keys
}

// readSettings takes a component's keys. One may be written whole, or nested at its dots.
func (f *file) readSettings(c *component, keys map[string]string, members []*node, before string) {
	all := slices.Sorted(maps.Keys(keys))
	if c.role != topology.SpoutRole {
		all = append(all, "from")
	}
	for _, n := range members {
		spelt := before + n.key
		key, known := keys[strings.ToLower(spelt)]
		if n.kind == yaml.MappingNode && slices.ContainsFunc(all, func(k string) bool { return strings.HasPrefix(k, strings.ToLower(spelt)+".") }) {
			f.readSettings(c, keys, f.members(n), spelt+".")
			continue
		}
		switch _, repeats := c.items[key]; {
		case !known && c.role == topology.BoltRole:
			f.fail(n.line, "%s is not a setting of %s, want %s%s", spelt, c.part.Name, strings.Join(all, ", "), config.DidYouMean(spelt, all))
			c.broken = true
		case !known:
			f.fail(n.line, "%s is not a setting of a %s, want one that bench-submit list %[2]ss shows%s", spelt, c.role, config.DidYouMean(spelt, all))
		case repeats:
			f.fail(n.line, "%s is set twice in %s, want it once", spelt, c.name)
		default:
			c.items[key] = nil
			for _, item := range n.within {
				c.items[key] = append(c.items[key], f.where(item.line))
			}
			f.give(c.prefix()+"."+key, spelt, n, c.role == topology.BoltRole)
		}
	}
}

// readRunSettings takes keys that are written in full, as in a properties file.
func (f *file) readRunSettings(section *node, before string) {
	for _, n := range f.members(section) {
		switch key := before + n.key; {
		case n.key == "" || strings.HasSuffix(key, "."):
			f.fail(n.line, "%q is not a setting, want a whole key, such as topology.batch_size", key)
		case len(f.given) == maxRunSettings:
			f.fail(section.line, "there are too many settings, want up to %d", maxRunSettings)
			return
		case n.kind == yaml.MappingNode:
			f.readRunSettings(n, key+".")
		default:
			f.give(key, key, n, false)
		}
	}
}

// give adds a setting as text. A list's items are parted by commas. A
// mapping's become NAME=VALUE, parted by commas or on lines of their own.
func (f *file) give(key, spelt string, n *node, inLines bool) {
	text, items, joint := n.text, n.within, ", "
	if strings.HasSuffix(key, "separator") && text != strings.TrimSpace(text) {
		text = strconv.Quote(text)
	}
	if n.kind == yaml.MappingNode {
		if items = f.members(n); inLines {
			joint = "\n"
		}
	}
	var texts []string
	for _, item := range items {
		switch {
		case item.kind != yaml.ScalarNode:
			f.fail(item.line, "an item of %s holds a list or keys, want a single value, in quotes if it starts with a bracket", spelt)
		case n.kind == yaml.MappingNode:
			texts = append(texts, item.key+"="+strings.ReplaceAll(strings.TrimSpace(item.text), "\n", continued))
		default:
			texts = append(texts, item.text)
		}
	}
	f.given = append(f.given, config.Entry{Key: key, Value: text + strings.Join(texts, joint), Spelt: spelt, Where: f.where(n.line)})
}

// continued starts a further line of an item.
const continued = "\n\t"
