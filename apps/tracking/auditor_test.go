package tracking

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/topology"
)

func TestTheBooksAgreeWithCountingOneByOne(t *testing.T) {
	for seed := range uint64(200) {
		r, a := rand.New(rand.NewPCG(seed, 0)), &auditor{}
		want := map[string]int64{"sent": 400, "received": 0, "lost": 400, "repeated": 0, "out_of_order": 0}
		var seen [2][200]bool
		var highest [2]int64
		for range r.IntN(80) {
			sender, from := r.IntN(2), r.Int64N(190)
			span := topology.Span{Kind: received, Series: sender, From: from, To: from + 1 + r.Int64N(10)}
			a.Hear([]topology.Span{span})
			for n := span.From; n < span.To; n++ {
				if seen[sender][n] {
					want["repeated"]++
					continue
				}
				if n < highest[sender] {
					want["out_of_order"]++
				}
				seen[sender][n], highest[sender], want["received"], want["lost"] = true, max(highest[sender], n), want["received"]+1, want["lost"]-1
			}
		}
		a.Hear([]topology.Span{{Kind: sent, To: 200}, {Kind: sent, Series: 1, From: 50, To: 200}, {Kind: sent, Series: 1, To: 70}})
		if got := a.Findings(); !maps.Equal(got, want) {
			t.Fatalf("seed %d: %v, want %v", seed, got, want)
		}
	}
}

func TestTheWaitRunsFromTheLastNewsOnceAllIsSent(t *testing.T) {
	a := &auditor{loops: true, tasks: 1, wait: 10 * time.Second}
	for _, step := range []struct {
		second    int64
		spans     []topology.Span
		satisfied bool
	}{
		{0, []topology.Span{{Kind: sent, To: 5}, {Kind: received, To: 5}}, false},
		{100, nil, false},
		{101, []topology.Span{{Kind: ended, To: 8}}, false},
		{102, []topology.Span{{Kind: sent, From: 5, To: 8}}, false},
		{111, []topology.Span{{Kind: received, From: 7, To: 8}}, false},
		{120, nil, false},
		{121, nil, true},
	} {
		if step.spans != nil {
			a.Hear(step.spans)
		}
		if _, named := a.Findings()["lost_or_under_way"]; a.Satisfied(time.Unix(step.second, 0)) != step.satisfied || named != (step.second >= 102) {
			t.Fatalf("at %d s: %v, want satisfied to be %v", step.second, a.Findings(), step.satisfied)
		}
	}
	if lost := a.Findings()["lost"]; lost != 2 {
		t.Errorf("%d are lost, want 2", lost)
	}
}
