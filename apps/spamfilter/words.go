package spamfilter

import (
	"hash/maphash"
	"slices"
	"unicode"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/topology"
)

// bag is a mail's distinct words, in order of first appearance. A word is a
// longest run of A-Z, a-z, 0-9 and _, put into lower case.
type bag struct {
	words  bolt.Distinct[string]
	counts []int64 // of each word
	total  int64

	folded []byte
	edges  []int32 // where each word starts and ends
}

// bagOf returns a bag that is good until the task's next call. Its words stay good.
func bagOf(message string, c *topology.Context) *bag {
	b := topology.Scratch[bag](c)
	b.cut(message)
	b.count(c.Text(b.folded))
	return b
}

// cut folds the message and finds the edges of its words. It has no branch
// that depends on the text, since a processor cannot foresee where a word ends.
func (b *bag) cut(message string) {
	folded := slices.Grow(b.folded[:0], len(message))[:len(message)]
	edges := slices.Grow(b.edges[:0], len(message)+1)[:len(message)+1]
	var n, wasInWord uint
	for i := range folded {
		c := fold[message[i]]
		inWord := (uint(c) + 255) >> 8
		folded[i], edges[n] = c, int32(i)
		n, wasInWord = n+(inWord^wasInWord), inWord
	}
	edges[n] = int32(len(message))
	b.folded, b.edges = folded, edges[:n+wasInWord]
}

func (b *bag) count(folded string) {
	b.counts, b.total = b.counts[:0], int64(len(b.edges)/2)
	b.words.Reset(len(b.edges) / 2)
	for i := 1; i < len(b.edges); i += 2 {
		word := folded[b.edges[i-1]:b.edges[i]]
		if number, isNew := b.words.Number(word, maphash.String(seed, word)); isNew {
			b.counts = append(b.counts, 1)
		} else {
			b.counts[number]++
		}
	}
}

var seed = maphash.MakeSeed() // it decides no result

// fold has each word character in lower case, and 0 for all others.
var fold = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789_") {
		table[c], table[unicode.ToUpper(rune(c))] = c, c
	}
	return table
}()
