package voipstream

import (
	"slices"

	"github.com/millrace-bench/millrace/config"
)

// maxCells is the most cells that a decaying filter may have, and the most bits in a group's set of pairs.
const maxCells = 1 << 30

var (
	size           = config.Between(1, maxCells)
	groups         = config.Int("key_groups", 64, size, "the parts of each filter; at most as many of its tasks get work")
	pairCount      = config.Int("variation.aprox_size", 180000, size, "the pairs that the pair filter is made for")
	pairError      = config.Float("variation.error_rate", 0.01, config.Between(1e-9, 0.5), "the share of new pairs that it then takes for old")
	unit           = config.Int("decay.unit_seconds", 720, config.From(1), "the unit of time in which filters decay")
	span           = config.Float("acd.decay_factor", 86400, config.From(1), "the span of the global average duration, in calls")
	averageThreads = config.Int("globalacd.threads", 1, config.From(1), "has no effect: `GlobalACDModuleBolt` is always one task")

	ecrKeys   = declareFilter("ecr", 0.9672)
	rcrKeys   = declareFilter("rcr", 0.9672)
	encrKeys  = declareFilter("encr", 0.9672)
	ecr24Keys = declareFilter("ecr24", 0.9917)
	ct24Keys  = declareFilter("ct24", 0.9917)

	fofirKeys = declareModule("fofir", module{low: 2, high: 10, weight: 2})
	urlKeys   = declareModule("url", module{low: 0.5, high: 1, weight: 3})
	acdKeys   = declareModule("acd", module{low: 5, high: 10, weight: 3})

	settings = slices.Concat(
		[]config.Declared{groups, pairCount, pairError, unit, span, averageThreads},
		ecrKeys.all(), rcrKeys.all(), encrKeys.all(), ecr24Keys.all(), ct24Keys.all(), fofirKeys.all(), urlKeys.all(), acdKeys.all(),
	)
)

// setup is what the settings come to.
type setup struct {
	groups                      uint64
	pairs                       pairShape
	ecr, rcr, encr, ecr24, ct24 *decay
	span                        float64
	fofir, url, acd             module
}

func settingsOf(cfg config.Scope) *setup {
	s := &setup{
		groups: uint64(groups.Get(cfg)), pairs: newPairShape(pairCount.Get(cfg), pairError.Get(cfg), groups.Get(cfg)), span: span.Get(cfg),
		ecr: ecrKeys.get(cfg), rcr: rcrKeys.get(cfg), encr: encrKeys.get(cfg), ecr24: ecr24Keys.get(cfg), ct24: ct24Keys.get(cfg),
		fofir: fofirKeys.get(cfg), url: urlKeys.get(cfg), acd: acdKeys.get(cfg),
	}
	if s.pairs.bits > maxCells {
		pairCount.Fail(cfg, "which makes sets of %d bits, want at most %d: use more key groups", s.pairs.bits, maxCells)
	}
	return s
}

type filterKeys struct {
	elements, perElement, perWord config.Setting[int]
	beta                          config.Setting[float64]
}

func declareFilter(name string, beta float64) filterKeys {
	return filterKeys{
		elements:   config.Int(name+".num_elements", 180000, size, "the numbers that the filter is made for"),
		perElement: config.Int(name+".buckets_per_element", 10, size, "its cells for each"),
		perWord:    config.Int(name+".buckets_per_word", 16, size, "its cells that share one time"),
		beta:       config.Float(name+".beta", beta, config.Above(0).Below(1), "what is left after one unit of time"),
	}
}

func (k filterKeys) all() []config.Declared {
	return []config.Declared{k.elements, k.perElement, k.perWord, k.beta}
}

func (k filterKeys) get(cfg config.Scope) *decay {
	d := newDecay(k.elements.Get(cfg), k.perElement.Get(cfg), k.perWord.Get(cfg), groups.Get(cfg), k.beta.Get(cfg), unit.Get(cfg))
	if total := d.cells * uint64(groups.Get(cfg)); total > maxCells {
		k.elements.Fail(cfg, "which with the filter's other sizes and the key groups makes %d cells, want at most %d", total, maxCells)
	}
	return d
}

type moduleKeys struct{ low, high, weight config.Setting[float64] }

func declareModule(name string, usual module) moduleKeys {
	return moduleKeys{
		low:    config.Float(name+".threshold.min", usual.low, config.AnyNumber, "the ratio that gives 0"),
		high:   config.Float(name+".threshold.max", usual.high, config.AnyNumber, "the ratio that gives 1"),
		weight: config.Float(name+".weight", usual.weight, config.AnyNumber, "the module's weight in the score"),
	}
}

func (k moduleKeys) all() []config.Declared { return []config.Declared{k.low, k.high, k.weight} }

func (k moduleKeys) get(cfg config.Scope) module {
	m := module{low: k.low.Get(cfg), high: k.high.Get(cfg), weight: k.weight.Get(cfg)}
	if m.low >= m.high {
		k.low.Fail(cfg, "want less than %s, which is %v", k.high.Key(cfg), m.high)
	}
	return m
}
