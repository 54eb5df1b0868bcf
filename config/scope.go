package config

import (
	"path"
	"slices"
)

// Scope is a Config seen through key prefixes, the most specific first.
type Scope struct {
	config   *Config
	prefixes []string
}

// Scope returns the settings whose keys start with prefix and a dot.
func (c *Config) Scope(prefix string) Scope {
	return Scope{config: c, prefixes: []string{prefix + "."}}
}

// Config returns all of the run's settings.
func (s Scope) Config() *Config { return s.config }

// Named returns the scope of a named spout or sink: <prefix>.<name>.<key>,
// and failing that <prefix>.<key>. An empty name gives s itself. Further
// names are tried in turn, before <prefix>.<key>.
func (s Scope) Named(names ...string) Scope {
	var prefixes []string
	for _, name := range names {
		if name != "" {
			prefixes = append(prefixes, s.prefixes[0]+name+".")
		}
	}
	s.prefixes = append(prefixes, s.prefixes...)
	return s
}

// Accept makes settings known without reading them, as those of a plugin that
// is not in use. Their values are still checked.
func (s Scope) Accept(settings ...Declared) {
	for _, setting := range settings {
		setting.check(s)
	}
}

// Ignore accepts keys of this scope that have no effect. In a pattern, *
// stands for any text.
func (s Scope) Ignore(patterns ...string) {
	for _, prefix := range s.prefixes {
		for _, pattern := range patterns {
			s.config.Ignore(prefix + pattern)
		}
	}
}

// Ignore accepts whole keys that have no effect. In a pattern, * stands for any text.
func (c *Config) Ignore(patterns ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pattern := range patterns {
		c.ignored = append(c.ignored, canonical(pattern))
	}
}

func (c *Config) isKnown(key string) bool {
	return c.known[key] != "" || slices.ContainsFunc(c.ignored, func(pattern string) bool {
		matched, _ := path.Match(pattern, key)
		return matched
	})
}

// Fail records a fault that belongs to no one setting.
func (s Scope) Fail(fault error) {
	s.config.mu.Lock()
	defer s.config.mu.Unlock()
	s.config.fail(fault)
}

// Reads records a file or folder that the run reads though no Path setting
// names it. The label is the flag that does.
func (s Scope) Reads(label, path string) {
	s.config.mu.Lock()
	defer s.config.mu.Unlock()
	s.config.inputs[label] = path
}

// Once returns what load made the first time that a T was asked of this
// Config. It lets an application, its parser and its generator share a model.
// The first call is made while the topology is wired, on one goroutine.
func Once[T any](s Scope, load func(Scope) T) T {
	var key *T
	s.config.mu.Lock()
	value, ok := s.config.shared[key].(T)
	s.config.mu.Unlock()
	if !ok {
		value = load(s)
		s.config.mu.Lock()
		s.config.shared[key] = value
		s.config.mu.Unlock()
	}
	return value
}
