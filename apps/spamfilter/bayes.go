package spamfilter

import "math"

// counts say how often a word has occurred in spam and in ham.
type counts struct{ bad, good int64 }

func (c counts) any() bool { return c != counts{} }

func (t Totals) plus(more Totals) Totals {
	return Totals{Spam: t.Spam + more.Spam, Ham: t.Ham + more.Ham}
}

// probability returns the chance that a mail with the word is spam, from 0.01
// to 0.99. Ham counts double, to guard against false alarms.
func (c counts) probability(t Totals) float64 {
	if !c.any() {
		return 0.4
	}
	// A total is 0 only where the count is too.
	bad, good := float64(c.bad)/float64(max(t.Spam, 1)), 2*float64(c.good)/float64(max(t.Ham, 1))
	return min(max(bad/(bad+good), 0.01), 0.99)
}

// evidence is a mail's most telling words so far, best first.
type evidence struct {
	clues [15]clue
	n     int
}

type clue struct {
	rank int64 // higher is better
	p    float64
}

// add ranks a word by its interest, |p − 0.5| in billionths, and then by its
// index. The rounding lets 0.4 tie with 0.6.
func (e *evidence) add(p float64, index int32) {
	interest := int64(float64(math.Abs(p-0.5)*1e9) + 0.5)
	rank, at := interest<<32-int64(index), e.n
	if e.n < len(e.clues) {
		e.n++
	} else if at--; rank < e.clues[at].rank {
		return
	}
	for ; at > 0 && e.clues[at-1].rank < rank; at-- {
		e.clues[at] = e.clues[at-1]
	}
	e.clues[at] = clue{rank: rank, p: p}
}

// spamProbability is Πp / (Πp + Π(1 − p)), which is 0.5 for no words.
func (e *evidence) spamProbability() float64 {
	spam, ham := 1.0, 1.0
	for _, c := range e.clues[:e.n] {
		spam, ham = float64(spam*c.p), float64(ham*(1-c.p))
	}
	return spam / (spam + ham)
}
