package sentimentanalysis

import (
	"math"
	"unicode"
)

// model holds a character model of order N for each label, with Witten-Bell
// smoothing. The chance of character c after the context h is
//
//	p(c | h) = (count(h, c) + N × d(h) × p(c | h less its first character)) / (n(h) + N × d(h))
//
// where n(h) counts the characters seen after h, and d(h) the different ones.
// A context that was never seen changes nothing, and below the empty one p is 1/65536.
//
// Training works this out for each sequence hc that it saw. For any other, count
// is 0, so p is that of the shorter context times a factor that depends on h
// alone. A character so costs about one look-up, for all labels together.
type model struct {
	grams  []gram // the first is the empty one
	longer steps
	prior  byLabel // log2 of each label's share of the texts
}

type byLabel [labels]float64

// gram is a sequence of up to N characters that some training text has.
type gram struct {
	chance  byLabel // log2 p of its last character after the others
	escape  byLabel // log2 of the factor for a character that never came after it
	shorter int32   // it less its first character
	context int32   // its last N − 1 characters at most
}

const (
	emptyGram    = 0
	log2Alphabet = 16
)

// classify returns the label that makes the text likeliest, and its score:
// log2 of the joint chance of label and text, over the text's characters plus 2.
func (m *model) classify(text string) (winner label, best float64) {
	sum, context, characters := m.prior, int32(emptyGram), 0
	for _, c := range text {
		context = m.read(context, unicode.ToLower(c), &sum)
		characters++
	}
	best = math.Inf(-1) // as is the prior of a label with no texts
	for l := range labels {
		if score := sum[l] / float64(characters+2); score > best+1e-9 {
			winner, best = l, score
		}
	}
	return winner, best
}

// read adds log2 p(c | context) to sum, and returns the context of the next character.
func (m *model) read(context int32, c rune, sum *byLabel) int32 {
	for ; ; context = m.grams[context].shorter {
		if seen := m.longer.slot(context, c).to; seen != emptyGram {
			sum.add(&m.grams[seen].chance)
			return m.grams[seen].context
		}
		if sum.add(&m.grams[context].escape); context == emptyGram {
			sum.add(&byLabel{-log2Alphabet, -log2Alphabet, -log2Alphabet})
			return emptyGram
		}
	}
}

func (b *byLabel) add(more *byLabel) {
	b[neutral] += more[neutral]
	b[negative] += more[negative]
	b[positive] += more[positive]
}

// trainer counts for a model.
type trainer struct {
	model
	order  int
	counts []gramCounts // by gram
}

type gramCounts struct {
	prefix          int32   // the gram less its last character
	seen            byLabel // count(prefix, last character)
	after, distinct byLabel // n and d of the gram as a context
}

func train(texts *examples, order int) *model {
	t := trainer{model: model{grams: make([]gram, 1), longer: newSteps()}, order: order, counts: make([]gramCounts, 1)}
	all := len(texts[neutral]) + len(texts[negative]) + len(texts[positive])
	for l := range labels {
		for _, text := range texts[l] {
			t.count(text, l)
		}
		t.prior[l] = math.Log2(float64(len(texts[l])) / float64(all))
	}
	for l := range labels {
		t.smooth(l)
	}
	return new(t.model)
}

func (t *trainer) count(text string, l label) {
	contexts := []int32{emptyGram} // the 0 to N − 1 characters before c
	for _, c := range text {
		shorter := int32(emptyGram)
		for k, context := range contexts {
			g := t.extend(context, unicode.ToLower(c), shorter, k+1)
			if t.counts[g].seen[l]++; t.counts[g].seen[l] == 1 {
				t.counts[context].distinct[l]++
			}
			t.counts[context].after[l]++
			contexts[k], shorter = shorter, g
		}
		if len(contexts) < t.order {
			contexts = append(contexts, shorter)
		}
	}
}

// extend returns the gram of the given length that is prefix and then c, adding it if it is new.
func (t *trainer) extend(prefix int32, c rune, shorter int32, length int) int32 {
	g := t.longer.slot(prefix, c).to
	if g == emptyGram {
		g = int32(len(t.grams))
		added := gram{shorter: shorter, context: g}
		if length == t.order {
			added.context = shorter
		}
		t.longer.add(step{from: prefix, c: c, to: g})
		t.grams, t.counts = append(t.grams, added), append(t.counts, gramCounts{prefix: prefix})
	}
	return g
}

// smooth turns a label's counts into chances. Each gram comes after its shorter one.
func (t *trainer) smooth(l label) {
	p := make([]float64, len(t.grams))
	p[emptyGram] = math.Exp2(-log2Alphabet)
	for g := 1; g < len(t.grams); g++ {
		prefix := t.counts[g].prefix
		p[g] = p[t.grams[g].shorter]
		if n := t.counts[prefix].after[l]; n > 0 {
			weight := float64(float64(t.order) * t.counts[prefix].distinct[l])
			p[g] = (t.counts[g].seen[l] + float64(weight*p[g])) / (n + weight)
			t.grams[prefix].escape[l] = math.Log2(weight / (n + weight))
		}
		t.grams[g].chance[l] = math.Log2(p[g])
	}
}
