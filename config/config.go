// Package config reads a run's settings.
//
// A [Setting] is declared once, beside the code that uses it, with its key,
// type, default and allowed values. A [Config] holds the text that the user
// gave: a properties file, the environment and --set, each above the one
// before. A [Scope] is a Config seen through a key prefix.
//
// Reading a setting never fails. A bad value gives the default and is kept as
// a fault, and [Config.Check] then reports all faults together. A Config is
// safe for use by several goroutines. Read package topology next.
package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/viper"
)

// environmentPrefix starts the variables that stand for keys:
// MILLRACE_WC_SINK_PATH is wc.sink.path.
const environmentPrefix = "MILLRACE"

var inVariables = strings.NewReplacer(".", "_", "-", "_")

// Config is the settings of one run, and what has been learnt by reading them.
type Config struct {
	mu       sync.Mutex
	layers   *viper.Viper
	origins  map[string]origin      // by canonical key
	parts    map[string]string      // where a topology file has the part with a prefix
	known    map[string]string      // canonical key to its declared spelling
	declared map[string]Declaration // by that spelling
	offered  map[string][]string    // by that spelling: the parts that a key may name
	ignored  []string               // patterns of keys that have no effect
	used     map[string]string
	chosen   map[string]bool // whether the user set a key that is used
	inputs   map[string]string
	faults   []error
	shared   map[any]any
	given    Portable
	moved    map[string]string // see Portable.Adopt
}

// origin is where a key was given, and how it was spelt there.
type origin struct {
	key     string
	where   string
	command bool
}

// Load reads the properties file at path, if there is one, and the KEY=VALUE
// overrides of the command line.
func Load(path string, overrides ...string) (*Config, error) {
	if path == "" {
		return Parse("", nil, overrides...)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading settings: %w", err)
	}
	c, err := Parse(path, text, overrides...)
	if err == nil {
		c.inputs["--config"] = path
	}
	return c, err
}

// Parse is Load for properties in memory. Faults call them name.
func Parse(name string, text []byte, overrides ...string) (*Config, error) {
	c := &Config{
		origins:  map[string]origin{},
		parts:    map[string]string{},
		known:    map[string]string{},
		declared: map[string]Declaration{},
		offered:  map[string][]string{},
		used:     map[string]string{},
		chosen:   map[string]bool{},
		inputs:   map[string]string{},
		shared:   map[any]any{},
		given:    Portable{Name: name, Text: text, Overrides: overrides},
	}
	// No key holds the delimiter, so that a.b and a.b.c can both be set.
	c.layers = viper.NewWithOptions(
		viper.KeyDelimiter("\x00"),
		viper.WithDecoderRegistry(propertiesFile{name: name, config: c}),
		viper.EnvKeyReplacer(inVariables),
	)
	c.layers.SetEnvPrefix(environmentPrefix)
	c.layers.AutomaticEnv()
	c.layers.SetConfigType("properties")
	if err := c.layers.ReadConfig(strings.NewReader(string(text))); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, override := range overrides {
		key, value, ok := strings.Cut(override, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			c.fail(fmt.Errorf("--set %s has no key and value, want KEY=VALUE", key))
			continue
		}
		c.layers.Set(canonical(key), value)
		c.origins[canonical(key)] = origin{key: key, where: "--set", command: true}
	}
	return c, nil
}

// canonical folds the spellings of one key together: letter case, and
// DSPBench's "source" for "spout".
func canonical(key string) string {
	words := strings.Split(strings.ToLower(key), ".")
	for i, word := range words {
		if word == "source" {
			words[i] = "spout"
		}
	}
	return strings.Join(words, ".")
}

// lookup returns the text given for key. An empty value counts as none.
func (c *Config) lookup(key string) (text string, from origin, ok bool) {
	text = strings.TrimSpace(c.layers.GetString(canonical(key)))
	from = c.origins[canonical(key)]
	variable := environmentPrefix + "_" + strings.ToUpper(inVariables.Replace(canonical(key)))
	if !from.command && os.Getenv(variable) != "" {
		from = origin{key: key, where: variable}
	}
	return text, from, text != ""
}

func (c *Config) fail(fault error) {
	if !slices.ContainsFunc(c.faults, func(seen error) bool { return seen.Error() == fault.Error() }) {
		c.faults = append(c.faults, fault)
	}
}

// Check returns the faults found so far, joined, once every setting has been
// read or accepted. An unknown key is a fault if it starts with prefix or came
// from --set, since a typing slip would change the benchmark; any other
// unknown key is a warning.
func (c *Config) Check(prefix string) (warnings []string, faults error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(c.origins)) {
		if c.isKnown(key) {
			continue
		}
		from := c.origins[key]
		message := fmt.Sprintf("%s: %s is not a setting%s", from.where, from.key,
			DidYouMean(from.key, slices.Sorted(maps.Values(c.known))))
		if from.command || strings.HasPrefix(key, prefix+".") {
			c.fail(errors.New(message))
		} else {
			warnings = append(warnings, message)
		}
	}
	return warnings, errors.Join(c.faults...)
}

// Used returns the value of every setting that was read, defaults included
// and secrets masked.
func (c *Config) Used() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.used)
}

// Known returns the declaration of every key that was read or accepted. The
// choices of one that names a part are the parts that would do.
func (c *Config) Known() map[string]Declaration {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := maps.Clone(c.declared)
	for key, names := range c.offered {
		d := known[key]
		d.Choices = names
		known[key] = d
	}
	return known
}

// Given returns the keys of Used that the user has set, in order.
func (c *Config) Given() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.chosen)), func(key string) bool { return !c.chosen[key] })
}

// Inputs returns the files and folders that the run reads, by the key or flag
// that names them.
func (c *Config) Inputs() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.inputs)
}
