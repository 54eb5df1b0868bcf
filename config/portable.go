package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// Portable is all that a Config was made from, so that another process can
// make the same one. It holds secrets in the clear.
type Portable struct {
	Name        string // of the properties file
	Text        []byte
	Overrides   []string
	Environment []string // as NAME=VALUE
}

// Portable returns what c was made from.
func (c *Config) Portable() Portable {
	p := c.given
	p.Environment = settingsInEnvironment()
	return p
}

func settingsInEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, environmentPrefix+"_") })
}

// Adopt makes the Config again, and replaces the settings in this process's
// environment to do so. moved maps what a Path setting says to where that is here.
func (p Portable) Adopt(moved map[string]string) (*Config, error) {
	for _, entry := range settingsInEnvironment() {
		name, _, _ := strings.Cut(entry, "=")
		if err := os.Unsetenv(name); err != nil {
			return nil, err
		}
	}
	for _, entry := range p.Environment {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	c, err := Parse(p.Name, p.Text, p.Overrides...)
	if err == nil {
		c.moved = moved
	}
	return c, err
}

var looksSecret = regexp.MustCompile(`(?i)passw|secret|token|credential|jaas|auth|[._-]key$|apikey`)

// PassThrough returns the settings of another program: those whose keys start
// with prefix and have not been declared, spelt as the user spelt them. They
// count as used, and are masked there if their keys suggest a secret.
func (c *Config) PassThrough(prefix string) map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	values := map[string]string{}
	for key, given := range c.origins {
		text, _, set := c.lookup(key)
		if !set || !strings.HasPrefix(key, prefix) || c.known[key] != "" {
			continue
		}
		if values[given.key], c.used[given.key] = text, text; looksSecret.MatchString(key) {
			c.used[given.key] = Masked
		}
	}
	return values
}
