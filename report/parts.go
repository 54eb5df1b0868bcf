package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/millrace-bench/millrace/config"
)

// Entry is what a plugin or an application has declared, as lists give it.
type Entry struct {
	Name     string    `json:"name"`
	Prefix   string    `json:"prefix,omitempty"` // of an application
	Aliases  []string  `json:"aliases,omitempty"`
	Summary  string    `json:"summary"`
	Settings []Setting `json:"settings"`
}

// Setting is a declared setting, with its keys spelt in full.
type Setting struct {
	Keys    []string `json:"keys"` // the first that is set wins
	Default string   `json:"default,omitempty"`
	Allowed string   `json:"allowed"`
	Choices []string `json:"choices,omitempty"`
	Summary string   `json:"summary"`
}

// SettingsOf spells out settings, under a prefix that is empty or ends in a dot.
func SettingsOf(settings []config.Declared, prefix string) []Setting {
	all := []Setting{}
	for _, setting := range settings {
		d := setting.Declaration()
		spelt := Setting{Default: d.Default, Allowed: d.Allowed, Choices: d.Choices, Summary: d.Summary}
		for _, key := range d.Keys {
			spelt.Keys = append(spelt.Keys, key.Under(prefix))
		}
		all = append(all, spelt)
	}
	return all
}

// Parts renders a list of plugins or applications, with their settings if asked.
func Parts(entries []Entry, withSettings bool) string {
	var rows [][]string
	for _, e := range entries {
		if e.Prefix != "" {
			e.Name += " (" + e.Prefix + ")"
		}
		rows = append(rows, []string{e.Name, PlainText(e.Summary)})
		if !withSettings {
			continue
		}
		if len(e.Aliases) > 0 {
			rows = append(rows, []string{"", "also named " + strings.Join(e.Aliases, ", ")})
		}
		for _, s := range e.Settings {
			text := PlainText(s.Summary)
			if s.Default != "" {
				text += " [" + s.Default + "]"
			}
			rows = append(rows, []string{"  " + s.Keys[0], text})
		}
	}
	return table(rows)
}

// Part renders all that one plugin of a kind has declared.
func Part(kind string, e Entry) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s): %s\n", e.Name, kind, PlainText(e.Summary))
	if len(e.Aliases) > 0 {
		fmt.Fprintf(&text, "also named %s\n", strings.Join(e.Aliases, ", "))
	}
	for _, s := range e.Settings {
		fmt.Fprintf(&text, "\n  %s\n    %s\n    %s; default: %s\n", strings.Join(s.Keys, ", "), PlainText(s.Summary), PlainText(s.Allowed), cmp.Or(s.Default, "none"))
	}
	return text.String()
}
