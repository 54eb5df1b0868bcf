package config

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Part is what a plugin or an application says of itself, once. Settings
// checks, lists and the manual are all made from it.
type Part struct {
	Name     string
	Aliases  []string
	Summary  string
	Settings []Declared
}

// Answers reports whether name means this part. Letter case does not count,
// and of a Java class name only the last segment does.
func (p Part) Answers(name string) bool {
	name = lastSegment(name)
	same := func(own string) bool { return strings.EqualFold(own, name) }
	return same(p.Name) || slices.ContainsFunc(p.Aliases, same)
}

func lastSegment(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// Registry holds the parts of one kind. It is filled by init functions.
type Registry struct {
	parts  []Part
	values []any
}

// Add registers a part with its value, usually a constructor. Two parts may
// share a name if their values differ in type.
func (r *Registry) Add(part Part, value any) {
	r.parts, r.values = append(r.parts, part), append(r.values, value)
}

// Parts lists all parts by name.
func (r *Registry) Parts() []Part { return PartsOf[any](r) }

// PartsOf lists by name the parts whose value is a V.
func PartsOf[V any](r *Registry) []Part {
	var parts []Part
	for i, value := range r.values {
		if _, ok := value.(V); ok {
			parts = append(parts, r.parts[i])
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return strings.Compare(a.Name, b.Name) })
	return parts
}

// Find returns the part of that name whose value is a V.
func Find[V any](r *Registry, name string) (part Part, value V, ok bool) {
	for i, part := range r.parts {
		if value, ok := r.values[i].(V); ok && part.Answers(name) {
			return part, value, true
		}
	}
	return Part{}, value, false
}

// Choose returns the part that a setting names, or else the usual one, among
// those whose value is a V. An unknown name is a fault.
func Choose[V any](r *Registry, scope Scope, class Setting[string], usual string) (part Part, value V, ok bool) {
	scope.offer(class.declared.Keys[0], Names(PartsOf[V](r)))
	name, set := class.Lookup(scope)
	if !set {
		name = usual
	}
	if part, value, ok = Find[V](r, name); ok {
		class.Settle(scope, part.Name)
	} else {
		RejectName(scope, class, PartsOf[V](r))
	}
	return part, value, ok
}

func (s Scope) offer(key Key, names []string) {
	s.config.mu.Lock()
	defer s.config.mu.Unlock()
	for _, prefix := range s.prefixes {
		s.config.offered[key.Under(prefix)] = names
	}
}

// RejectName records the fault that a setting names none of parts.
func RejectName(scope Scope, class Setting[string], parts []Part) {
	names := Names(parts)
	class.Fail(scope, "want %s%s", oneOf(names), DidYouMean(lastSegment(class.Get(scope)), names))
}

// AcceptParts accepts the settings of all of parts.
func (s Scope) AcceptParts(parts []Part) {
	for _, part := range parts {
		s.Accept(part.Settings...)
	}
}

// Names returns the parts' names.
func Names(parts []Part) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
	}
	return names
}

// DidYouMean returns "; did you mean X?" for the candidate nearest to word, or
// nothing if none is near. A candidate that only adds a prefix is near.
func DidYouMean(word string, candidates []string) string {
	word = canonical(word)
	nearest, least := "", len(word)/4+2
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(word, canonical(candidate))
		if strings.HasSuffix(canonical(candidate), "."+word) {
			distance = 1
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}
