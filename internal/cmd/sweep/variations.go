package main

import (
	"slices"
	"strings"
)

var usualDimensions = []string{"source", "parallelism", "sink", "engine", "size", "data"}

// The variations that others, or targets, refer to.
const (
	base        = "base"
	fromFile    = "file"
	twoTasks    = "file, parallelism 2"
	eightTasks  = "file, parallelism 8"
	longLines   = "file, long lines"
	toFile      = "to a file, " // and the formatter
	smallInput  = "1,000 records"
	memoryWatch = "memory"
)

// length is how long a run is.
type length int

const (
	usual length = iota
	long         // five times that, and run only once
	tiny         // 1,000 records
	soak         // as long as memory is watched
)

// variation is one change to the run that it is set against.
type variation struct {
	name, dimension string
	against         string // the base if empty
	length          length
	flags           []string
	input           func(*workshop) (flags []string, bytes int64, err error) // nil for the generator
	writes          bool                                                     // its results go to files
}

func variationsOf(a app) []variation {
	all := []variation{
		{name: base},
		{name: fromFile, dimension: "source", input: (*workshop).files},
		{name: "Kafka", dimension: "source", input: (*workshop).topics},
		{name: twoTasks, dimension: "parallelism", against: fromFile, input: (*workshop).files, flags: []string{"--parallelism", "2"}},
		{name: eightTasks, dimension: "parallelism", against: fromFile, input: (*workshop).files, flags: []string{"--parallelism", "8"}},
		{name: "on Flink", dimension: "engine", length: long, flags: []string{"--engine", "flink"}},
		{name: "on Storm", dimension: "engine", length: long, flags: []string{"--engine", "storm"}},
		{name: smallInput, dimension: "size", length: tiny},
		{name: "large input", dimension: "size", length: long},
		{name: "another seed", dimension: "data", flags: a.set("generator.seed=90210")},
		{name: memoryWatch, dimension: "memory", length: soak},
	}
	for _, formatter := range []string{"BasicFormatter", "FullInfoFormatter", "JsonFormatter", a.formatter} {
		if formatter != "" {
			all = append(all, variation{name: toFile + formatter, dimension: "sink", flags: a.set("sink.formatter=" + formatter), writes: true})
		}
	}
	if a.manyKeys != "" {
		all = append(all, variation{name: "ten million keys", dimension: "data", length: long, flags: manyKeys(a)})
	}
	if !a.noSkew { // the first key has 96% of the draws
		all = append(all, variation{name: "one hot key", dimension: "data", flags: a.set("generator.skew=5")})
	}
	if a.freeText {
		all = append(all, variation{name: longLines, dimension: "data", against: fromFile, input: (*workshop).joinedFile})
	}
	return all
}

func manyKeys(a app) (flags []string) {
	for setting := range strings.FieldsSeq(a.manyKeys) {
		flags = append(flags, a.set("generator."+setting)...)
	}
	if !a.noSkew { // or few of the keys would come up
		flags = append(flags, a.set("generator.skew=0")...)
	}
	return flags
}

// narrow keeps the variations of those dimensions, and those that they are set against.
func narrow(all []variation, dimensions []string) (kept []variation) {
	for _, v := range all {
		needs := func(other variation) bool {
			return slices.Contains(dimensions, other.dimension) && (other.name == v.name || other.against == v.name)
		}
		if v.name == base || slices.ContainsFunc(all, needs) {
			kept = append(kept, v)
		}
	}
	return kept
}
