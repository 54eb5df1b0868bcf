package config

import (
	"fmt"
	"slices"
	"strings"
)

// Masked stands for a secret in messages and results.
const Masked = "********"

// Mask hides the secrets in a text from outside, such as a server's answer. One of a single byte is left, or it would be found everywhere.
func Mask(text string, secrets ...string) string {
	for _, secret := range secrets {
		if len(secret) > 1 {
			text = strings.ReplaceAll(text, secret, Masked)
		}
	}
	return text
}

// Declaration describes a setting to people: in help, in lists and in the manual.
type Declaration struct {
	Keys    []Key    // the first that is set wins
	Default string   // empty if there is none
	Allowed string   // completes "want ..."
	Choices []string // the values, if they are few
	Summary string
}

// In returns the declaration with its keys spelt in full for a scope.
func (d Declaration) In(scope Scope) Declaration {
	d.Keys = slices.Clone(d.Keys)
	for i, key := range d.Keys {
		d.Keys[i] = Key{Name: key.Under(scope.prefixes[0]), Unprefixed: true}
	}
	return d
}

// Key is one name of a setting.
type Key struct {
	Name       string
	Unprefixed bool // it stands alone, not after the scope's prefix
}

// Under spells the key in full, under a prefix that ends in a dot.
func (k Key) Under(prefix string) string {
	if k.Unprefixed {
		return k.Name
	}
	return prefix + k.Name
}

// Declared is a Setting of any type.
type Declared interface {
	Declaration() Declaration
	check(Scope)
}

// Setting is a declared setting of type T. Its modifiers return changed copies.
type Setting[T any] struct {
	declared Declaration
	fallback T
	parse    func(text string) (value T, ok bool)
	secret   bool
	input    bool
}

// Custom declares a setting with a parser of its own. The default is given as
// a user would write it, or empty for T's zero value.
func Custom[T any](key, fallback, allowed, summary string, parse func(text string) (T, bool)) Setting[T] {
	s := Setting[T]{parse: parse, declared: Declaration{Keys: []Key{{Name: key}}, Allowed: allowed, Summary: summary}}
	if fallback == "" {
		return s
	}
	return s.Default(fallback)
}

// Default gives the setting another default, as a user would write it.
func (s Setting[T]) Default(text string) Setting[T] {
	value, ok := s.parse(text)
	if !ok {
		panic(fmt.Sprintf("config: the default of %s is %q, want %s", s.declared.Keys[0].Name, text, s.declared.Allowed))
	}
	s.fallback, s.declared.Default = value, text
	return s
}

// Unprefixed makes the last key given so far stand alone, as metrics.enabled does.
func (s Setting[T]) Unprefixed() Setting[T] {
	s.declared.Keys = slices.Clone(s.declared.Keys)
	s.declared.Keys[len(s.declared.Keys)-1].Unprefixed = true
	return s
}

// Or adds another key, which counts if those before it are not set.
func (s Setting[T]) Or(key string) Setting[T] {
	s.declared.Keys = append(slices.Clone(s.declared.Keys), Key{Name: key})
	return s
}

// Secret keeps the value out of messages and results.
func (s Setting[T]) Secret() Setting[T] {
	s.secret = true
	return s
}

// Declaration describes the setting.
func (s Setting[T]) Declaration() Declaration { return s.declared }

// Get returns the setting's value, or its default if it is unset or faulty.
func (s Setting[T]) Get(scope Scope) T {
	value, _ := s.Lookup(scope)
	return value
}

// Lookup is Get, and also reports whether the user gave a good value.
func (s Setting[T]) Lookup(scope Scope) (value T, set bool) {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	value, text, set := s.read(scope)
	if !set {
		text = s.declared.Default
	}
	if key := s.Key(scope); text != "" {
		scope.config.used[key], scope.config.chosen[key] = s.shown(text), set
		if s.input {
			scope.config.inputs[key] = text
		}
	}
	return value, set
}

// Settle records the value in force, where a flag or another setting decided it.
func (s Setting[T]) Settle(scope Scope, value T) T {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	s.read(scope)
	scope.config.used[s.Key(scope)] = s.shown(fmt.Sprint(value))
	return value
}

// IsSet reports whether the user gave a value. Unlike Lookup, it does not count the setting as used.
func (s Setting[T]) IsSet(scope Scope) bool {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	_, _, set := s.read(scope)
	return set
}

// OnCommandLine reports whether the value in force came from --set.
func (s Setting[T]) OnCommandLine(scope Scope) bool {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	_, from, _ := s.find(scope)
	return from.command
}

// Key returns the setting's most specific key in scope.
func (s Setting[T]) Key(scope Scope) string {
	return s.declared.Keys[0].Under(scope.prefixes[0])
}

// Fail records a fault in the setting's value that its type cannot show, such
// as a file that does not load. The message follows the key and the value.
func (s Setting[T]) Fail(scope Scope, format string, args ...any) {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	scope.config.fail(s.fault(scope, fmt.Errorf(format, args...)))
}

func (s Setting[T]) fault(scope Scope, cause error) error {
	if text, from, ok := s.find(scope); ok {
		return fmt.Errorf("%s: %s is %q, %w", from.where, from.key, s.shown(text), cause)
	}
	if s.declared.Default != "" {
		return fmt.Errorf("%s is %s by default, %w", scope.spell(s.declared.Keys[0]), s.declared.Default, cause)
	}
	return fmt.Errorf("%s is not set, %w", scope.spell(s.declared.Keys[0]), cause)
}

func (s Setting[T]) check(scope Scope) {
	scope.config.mu.Lock()
	defer scope.config.mu.Unlock()
	s.read(scope)
}

func (s Setting[T]) read(scope Scope) (value T, text string, set bool) {
	if text, _, set = s.find(scope); !set {
		return s.fallback, "", false
	}
	if here, moved := scope.config.moved[text]; moved && s.input {
		text = here
	}
	if value, set = s.parse(text); !set {
		scope.config.fail(s.fault(scope, fmt.Errorf("want %s", s.declared.Allowed)))
		return s.fallback, "", false
	}
	return value, text, true
}

// find returns the text of the first key that is set, and makes all of them known.
func (s Setting[T]) find(scope Scope) (text string, from origin, ok bool) {
	for _, prefix := range scope.prefixes {
		for _, key := range s.declared.Keys {
			full := key.Under(prefix)
			scope.config.known[canonical(full)], scope.config.declared[full] = full, s.declared
			if !ok {
				text, from, ok = scope.config.lookup(full)
			}
		}
	}
	return text, from, ok
}

func (s Setting[T]) shown(text string) string {
	if s.secret {
		return Masked
	}
	return text
}
