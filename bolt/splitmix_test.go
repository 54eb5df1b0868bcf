package bolt_test

import (
	"hash/fnv"
	"testing"

	"github.com/millrace-bench/millrace/bolt"
)

func TestSplitMix64GivesItsKnownDraws(t *testing.T) {
	draws := bolt.SplitMix64(42)
	if u, v := draws.Unit(), draws.Unit(); u != 0.7415648787718233 || v != 0.1599103928769201 {
		t.Errorf("seed 42 gives %v and %v", u, v)
	}
	draws = bolt.SplitMix64(1 ^ bolt.EmptyFNV.Text("e1").Byte(',').Text("1"))
	if n := draws.Below(1000); n != 221 {
		t.Errorf("the first draw below 1000 is %d, want 221", n)
	}
}

func TestFNVAgreesWithTheStandardLibrary(t *testing.T) {
	for _, text := range []string{"", "a", "15550000001:15550000002", "größe"} {
		want := fnv.New64a()
		want.Write([]byte(text))
		if got := uint64(bolt.EmptyFNV.Text(text)); got != want.Sum64() {
			t.Errorf("%q gives %x, want %x", text, got, want.Sum64())
		}
	}
}
