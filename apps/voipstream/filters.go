package voipstream

import (
	"math"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// hash is a key's FNV-1a. The first two draws of the SplitMix64 that it seeds
// give the key's group and its cells. Every filter has a separate part for each
// group, so the same keys collide whatever the number of tasks.
type hash uint64

func hashOf(number string) hash { return hash(bolt.EmptyFNV.Text(number)) }

func pairHash(c *record.Call) hash {
	return hash(bolt.EmptyFNV.Text(c.Caller).Byte(':').Text(c.Callee))
}

func (h hash) group(groups uint64) topology.Group {
	return topology.Group(bolt.Mix(uint64(h)+bolt.Gamma) % groups)
}

// probe walks through a key's cells, which are (a + i × b) mod m.
type probe struct{ cell, step, m uint32 }

func (h hash) probe(m uint64) probe {
	g := bolt.Mix(uint64(h) + bolt.Gamma + bolt.Gamma)
	return probe{cell: uint32(g>>32) % uint32(m), step: (uint32(g) | 1) % uint32(m), m: uint32(m)}
}

func (p probe) next() probe {
	p.cell += p.step
	p.cell = min(p.cell, p.cell-p.m) // below m, the difference wraps round to a large number
	return p
}

// pairShape is the size of each group's pairFilter.
type pairShape struct {
	probes int
	bits   uint64
}

func newPairShape(pairs int, errorRate float64, groups int) pairShape {
	k := 1
	for math.Ldexp(1, -k) > errorRate {
		k++
	}
	return pairShape{probes: k, bits: uint64(math.Ceil(float64(k) * float64(pairs) / (float64(groups) * math.Ln2)))}
}

// pairFilter knows the pairs seen lately, in two Bloom filters. The detector
// answers, and the learner takes its place once it has filled up.
type pairFilter struct {
	detector, learner []uint64
	learnt            uint64 // the learner's bits that are set
}

// see notes a pair, and reports whether it was new.
func (f *pairFilter) see(shape pairShape, pair hash) (isNew bool) {
	if f.detector == nil {
		f.detector, f.learner = make([]uint64, (shape.bits+63)/64), make([]uint64, (shape.bits+63)/64)
	}
	var missing uint64
	for p, i := pair.probe(shape.bits), 0; i < shape.probes; p, i = p.next(), i+1 {
		word, bit := p.cell/64, p.cell%64
		missing |= ^f.detector[word] >> bit & 1
		f.learnt += ^f.learner[word] >> bit & 1
		f.detector[word] |= 1 << bit
		f.learner[word] |= 1 << bit
	}
	if left := shape.bits - f.learnt; 2*left*left < shape.bits*shape.bits {
		clear(f.detector)
		f.detector, f.learner, f.learnt = f.learner, f.detector, 0
	}
	return missing != 0
}

// decay is the size of each group's decayingFilter, and how fast it forgets.
type decay struct {
	probes       int
	cells        uint64
	perWord      uint32
	lambda, unit float64 // a value falls by exp(−lambda) in unit seconds
}

// probesFor has a key's cells, by the filter's cells for each element, from 1.
var probesFor = [...]int{1, 1, 2, 3, 3, 4, 5, 5, 6, 7, len(cells{})}

func newDecay(elements, perElement, perWord, groups int, beta float64, unit int) *decay {
	words := (elements*perElement + groups*perWord - 1) / (groups * perWord)
	return &decay{
		probes: probesFor[min(perElement, len(probesFor))-1], cells: uint64(words * perWord), perWord: uint32(perWord),
		lambda: -math.Log(beta), unit: float64(unit),
	}
}

// decayingFilter estimates each key's rate: a Bloom filter of numbers that
// decay when they are next looked at. It is a row of words, each of which is
// the second of its last decay and then its cells.
type decayingFilter []float64

// cells are the positions of a key's cells in a decayingFilter.
type cells [8]uint32

// read brings the key's words up to now, notes where its cells are, and returns the smallest.
func (f *decayingFilter) read(d *decay, key hash, now int64, at *cells) float64 {
	if *f == nil {
		*f = make(decayingFilter, d.cells+d.cells/uint64(d.perWord))
	}
	// All times are fetched before any is needed, so that the cache misses overlap.
	row := *f
	var starts cells
	var ages [len(cells{})]float64
	for p, i := key.probe(d.cells), 0; i < d.probes; p, i = p.next(), i+1 {
		word := p.cell / d.perWord
		starts[i], at[i] = word*(d.perWord+1), p.cell+word+1
		ages[i] = float64(now) - row[starts[i]]
	}
	least, age, factor := math.Inf(1), 0.0, 1.0
	for i, start := range starts[:d.probes] {
		if word := row[start:][:d.perWord+1]; word[0] != float64(now) {
			if ages[i] != age { // a key's words were mostly last decayed together
				age, factor = ages[i], math.Exp(-d.lambda*ages[i]/d.unit)
			}
			word[0] = float64(now)
			multiply(word[1:], factor)
		}
		least = min(least, row[at[i]])
	}
	return least
}

func multiply(values []float64, by float64) {
	for ; len(values) >= 8; values = values[8:] {
		v := (*[8]float64)(values)
		v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] = v[0]*by, v[1]*by, v[2]*by, v[3]*by, v[4]*by, v[5]*by, v[6]*by, v[7]*by
	}
	for i := range values {
		values[i] *= by
	}
}

// add counts a quantity for the key, raising its cells no further than it must, and returns its new rate.
func (f *decayingFilter) add(d *decay, key hash, now int64, quantity float64) float64 {
	var at cells
	rate := f.read(d, key, now, &at) + float64(quantity*d.lambda)
	for _, cell := range at[:d.probes] {
		(*f)[cell] = max((*f)[cell], rate)
	}
	return rate
}
