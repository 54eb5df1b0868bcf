package main

import (
	"fmt"
	"slices"
)

// app is what the sweep must know of an application.
type app struct {
	name, prefix string
	spouts       []string // their keys, if there are several
	manyKeys     string   // the settings of its generator that give it about ten million keys, parted by spaces
	noSkew       bool     // its generator cannot favour a key
	freeText     bool     // lines that are joined are still a line of its input
	formatter    string   // its own
	grows        string   // the state that has no bound
}

var apps = []app{
	{name: "ads-analytics", prefix: "aa", manyKeys: "queries=10000000"},
	{name: "bargain-index", prefix: "bi", spouts: []string{"quotes", "trades"}, manyKeys: "symbols=10000000"},
	{name: "click-analytics", prefix: "ca", manyKeys: "clients=10000000", grows: "its set of clients and pages"},
	{name: "fraud-detection", prefix: "fd", manyKeys: "customers=10000000"},
	{name: "linear-road", prefix: "lr", manyKeys: "expressways=1000", noSkew: true},
	{name: "log-processing", prefix: "lp", manyKeys: "clients=10000000"},
	{name: "machine-outlier", prefix: "mo", manyKeys: "num_machines=10000000", formatter: "MachineMetadataFormatter"},
	{name: "reinforcement-learner", prefix: "rl", spouts: []string{"event", "reward"}, noSkew: true, formatter: "ActionFormatter"},
	{name: "sentiment-analysis", prefix: "sa"},
	{name: "smart-grid", prefix: "sg", manyKeys: "houses.num=50000 households.min=10 plugs.min=20"},
	{name: "spam-filter", prefix: "sf", spouts: []string{"training", "analysis"}},
	{name: "spike-detection", prefix: "sd", manyKeys: "devices=10000000"},
	{name: "traffic-monitoring", prefix: "tm", manyKeys: "vehicles=10000000"},
	{name: "trending-topics", prefix: "tt", manyKeys: "topics=10000000"},
	{name: "voipstream", prefix: "vs", manyKeys: "population=10000000"},
	{name: "word-count", prefix: "wc", manyKeys: "vocabulary=10000000", freeText: true},
}

func chooseApps(names []string) (chosen []app, err error) {
	if len(names) == 0 {
		return apps, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(apps, func(a app) bool { return a.name == name || a.prefix == name })
		if i < 0 {
			return nil, fmt.Errorf("--apps has %q, want the name or prefix of one of the sixteen applications", name)
		}
		if !slices.ContainsFunc(chosen, func(a app) bool { return a.name == apps[i].name }) {
			chosen = append(chosen, apps[i])
		}
	}
	return chosen, nil
}

// set returns the flags that give the application its settings.
func (a app) set(settings ...string) (flags []string) {
	for _, setting := range settings {
		flags = append(flags, "--set", a.prefix+"."+setting)
	}
	return flags
}
