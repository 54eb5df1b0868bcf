package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Identity is all that a run must share with the one whose checkpoint it goes on from.
type Identity struct {
	App      string            `json:"app"`
	Tasks    string            `json:"tasks"`    // the plan's stages
	Settings map[string]string `json:"settings"` // those that can change the results
	Given    []string          `json:"given"`    // which of those are not defaults
	Inputs   map[string]string `json:"inputs"`   // a digest of each file or folder, by its setting
	Digests  bool              `json:"digests"`  // the sinks keep theirs, as --verify needs
}

// admits returns why a run cannot go on from a checkpoint that was taken by id.
// A default that only one of the two has does not count, since it may have come or gone with a release.
func (id Identity) admits(run Identity) (err error) {
	if id.App != run.App {
		return fmt.Errorf("it is of %s, not of %s", id.App, run.App)
	}
	differs := func(format string, args ...any) { err = errors.Join(err, fmt.Errorf(format, args...)) }
	for _, key := range keys(id.Settings, run.Settings) {
		was, now := id.Settings[key], run.Settings[key]
		if was != now && (was != "" && now != "" || slices.Contains(id.Given, key) || slices.Contains(run.Given, key)) {
			differs("it was taken with %s at %q, which is now %q", key, was, now)
		}
	}
	for _, key := range keys(id.Inputs, run.Inputs) {
		if id.Inputs[key] != run.Inputs[key] {
			differs("it was taken with other contents in %s", key)
		}
	}
	if err == nil && id.Tasks != run.Tasks {
		differs("it holds the state of %s, and this run has %s; want the same threads and fusion", id.Tasks, run.Tasks)
	}
	if run.Digests && !id.Digests {
		differs("it was taken without --verify, so the results before it have no digest")
	}
	return err
}

func keys(a, b map[string]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
