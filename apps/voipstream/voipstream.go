// Package voipstream answers: how much does each caller behave like a telemarketer?
//
// A telemarketer makes many calls and gets few (FoFiR), mostly to new numbers
// (URL), and short ones (ACD). The rates are kept in fixed memory, after
// Bianchi, d'Heureuse and Niccolini, "On-demand time-decaying Bloom filters for
// telemarketer detection", 2011.
//
//	                   -> rcr       -> fofir (ecr, rcr)
//	                   -> ecr
//	spout -> vardetect -> encr      -> url (encr, ecr)              -> scorer -> sink
//	                   -> ecr24
//	                   -> ct24      -> acd (ecr24, ct24, globalacd)
//	                   -> globalacd
package voipstream

import (
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	topology.Register(topology.App{
		Name:     "voipstream",
		Prefix:   "vs",
		Summary:  "scores how much a caller behaves like a telemarketer, with decaying Bloom filters",
		Settings: settings,
		Wire:     wire,
	})
}

// Subject is the call that a tuple is about.
type Subject struct {
	Record    uint64 `json:"record"` // tells it from all others, since a caller can make two calls in a second
	Caller    string `json:"calling_number"`
	Callee    string `json:"called_number"`
	Timestamp int64  `json:"timestamp"` // seconds
}

// Call is an established call.
type Call struct {
	Subject
	Hash     hash  `json:"hash"` // of the caller
	Duration int32 `json:"duration"`
	IsNew    bool  `json:"is_new"` // the caller has not lately called the callee
}

// Mention asks for the calls that a new call's caller has got, or counts one for a callee.
type Mention struct {
	Subject
	Hash    hash `json:"hash"` // of the number that is meant
	IsQuery bool `json:"is_query"`
}

// Part is one bolt's value for a new call.
type Part struct {
	Subject
	Value float64 `json:"value"`
}

// Score is the judgement of a new call's caller.
type Score struct {
	Caller    string  `json:"calling_number"`
	Callee    string  `json:"called_number"`
	Timestamp int64   `json:"timestamp"` // seconds
	FoFiR     float64 `json:"fofir"`
	URL       float64 `json:"url"`
	ACD       float64 `json:"acd"`
	Score     float64 `json:"score"`
}

var (
	input       = spout.Spec{Parser: "VoipParser", Generator: "CDRGenerator"}
	detector    = topology.Component{Name: "VariationDetectorBolt", Threads: "vardetect", Ordered: true}
	ecrFilter   = topology.Component{Name: "ECRFilterBolt", Threads: "ecr", Ordered: true}
	rcrFilter   = topology.Component{Name: "RCRFilterBolt", Threads: "rcr", Ordered: true}
	encrFilter  = topology.Component{Name: "ENCRFilterBolt", Threads: "encr", Ordered: true}
	ecr24Filter = topology.Component{Name: "ECR24FilterBolt", Threads: "ecr24", Ordered: true}
	ct24Filter  = topology.Component{Name: "CT24FilterBolt", Threads: "ct24", Ordered: true}
	globalACD   = topology.Component{Name: "GlobalACDModuleBolt", Ordered: true}
	fofirModule = topology.Component{Name: "FoFiRModuleBolt", Threads: "fofir"}
	urlModule   = topology.Component{Name: "URLModuleBolt", Threads: "url"}
	acdModule   = topology.Component{Name: "ACDModuleBolt", Threads: "acd"}
	scorer      = topology.Component{Name: "ScorerBolt", Threads: "scorer"}

	byCall  = topology.Within(topology.Field[Part, string]("calling_number"), topology.Field[Part, uint64]("record"))
	byScore = topology.Field[Score, string]("calling_number")
)

func wire(t *topology.Topology) {
	s, mentions := settingsOf(t.Config), topology.Named[Mention]("mentions")
	byPair := topology.By("the pair's group", func(c *record.Call) topology.Group { return pairHash(c).group(s.groups) })
	byCaller := topology.By("the caller's group", func(c *Call) topology.Group { return c.Hash.group(s.groups) })
	byNumber := topology.By("the number's group", func(m *Mention) topology.Group { return m.Hash.group(s.groups) })

	records := spout.From[record.Call](t, input)
	calls := topology.Bolt(detector, topology.Fields(records, byPair, s.pairs.detect(mentions)).Emits(mentions))
	ecr := topology.Bolt(ecrFilter, topology.FieldsAhead(calls, byCaller, s.ecr.expectCall, s.ecr.countCalls))
	rcr := topology.Bolt(rcrFilter, topology.FieldsAhead(mentions, byNumber, s.rcr.expectMention, s.rcr.countReceived))
	encr := topology.Bolt(encrFilter, topology.FieldsAhead(calls, byCaller, s.encr.expectNewCall, s.encr.countNewCalls))
	ecr24 := topology.Bolt(ecr24Filter, topology.FieldsAhead(calls, byCaller, s.ecr24.expectCall, s.ecr24.countCalls))
	ct24 := topology.Bolt(ct24Filter, topology.FieldsAhead(calls, byCaller, s.ct24.expectCall, s.ct24.countSeconds))
	average := topology.Bolt(globalACD, topology.Global(calls, averageDuration(s.span)))
	fofir := join(fofirModule, byCall, s.fofir.ratio, ecr, rcr)
	url := join(urlModule, byCall, s.url.ratio, encr, ecr)
	acd := join(acdModule, byCall, s.acd.brevity, ecr24, ct24, average)
	scores := join(scorer, byCall.Kept(), s.score, fofir, url, acd)
	sink.ByKey(sink.Spec{}, byScore.Kept(), scores)
}

func (shape pairShape) detect(mentions *topology.Stream[Mention]) func(*record.Call, *pairFilter, *topology.Out[Call]) {
	return func(c *record.Call, f *pairFilter, out *topology.Out[Call]) {
		isNew := f.see(shape, pairHash(c))
		if !c.Established {
			return
		}
		subject, caller := Subject{Record: out.Place().Order, Caller: c.Caller, Callee: c.Callee, Timestamp: int64(c.Timestamp) / 1000}, hashOf(c.Caller)
		out.Emit(Call{Subject: subject, Hash: caller, Duration: c.Duration, IsNew: isNew})
		if isNew { // the query goes first, so a call never counts towards its own RCR
			mentions.Emit(out.Context, Mention{Subject: subject, Hash: caller, IsQuery: true})
		}
		mentions.Emit(out.Context, Mention{Subject: subject, Hash: hashOf(c.Callee)})
	}
}

func (d *decay) expectCall(c *Call, f *decayingFilter)       { f.prefetch(d, c.Hash) }
func (d *decay) expectMention(m *Mention, f *decayingFilter) { f.prefetch(d, m.Hash) }

func (d *decay) expectNewCall(c *Call, f *decayingFilter) {
	if c.IsNew {
		f.prefetch(d, c.Hash)
	}
}

func (d *decay) countCalls(c *Call, f *decayingFilter, out *topology.Out[Part]) {
	c.report(f.add(d, c.Hash, out.Time()/1000, 1), out)
}

func (d *decay) countNewCalls(c *Call, f *decayingFilter, out *topology.Out[Part]) {
	if c.IsNew {
		d.countCalls(c, f, out)
	}
}

func (d *decay) countSeconds(c *Call, f *decayingFilter, out *topology.Out[Part]) {
	c.report(f.add(d, c.Hash, out.Time()/1000, float64(c.Duration)), out)
}

func (d *decay) countReceived(m *Mention, f *decayingFilter, out *topology.Out[Part]) {
	if now := out.Time() / 1000; m.IsQuery {
		out.Emit(Part{Subject: m.Subject, Value: f.read(d, m.Hash, now)})
	} else {
		f.add(d, m.Hash, now, 1)
	}
}

type mean struct {
	value float64
	calls int64
}

// averageDuration keeps a plain mean at first, and then an exponential one over about span calls.
func averageDuration(span float64) func(*Call, *mean, *topology.Out[Part]) {
	least := 2 / (span + 1)
	return func(c *Call, m *mean, out *topology.Out[Part]) {
		m.calls++
		m.value += float64(max(1/float64(m.calls), least) * (float64(c.Duration) - m.value))
		c.report(m.value, out)
	}
}

// report emits a value if the call is new. No other is scored.
func (c *Call) report(value float64, out *topology.Out[Part]) {
	if c.IsNew {
		out.Emit(Part{Subject: c.Subject, Value: value})
	}
}

// gathered is the parts of a call that have come so far, by input.
type gathered struct {
	values [3]float64
	n      int
}

// join adds a bolt that waits for a call's part from each input, emits once and forgets the call.
func join[O any](c topology.Component, key topology.Key[Part, uint64], combine func(*Subject, *[3]float64) O, inputs ...*topology.Stream[Part]) *topology.Stream[O] {
	var parts []topology.Part[O]
	for i, input := range inputs {
		parts = append(parts, topology.Fields(input, key, func(p *Part, g *gathered, out *topology.Out[O]) {
			g.values[i] = p.Value
			if g.n++; g.n == len(inputs) {
				out.Emit(combine(&p.Subject, &g.values))
				out.Drop()
			}
		}))
	}
	return topology.Bolt(c, parts[0], parts[1:]...)
}

// module turns a ratio into a value from 0, at low or less, to 1, at high or more.
type module struct{ low, high, weight float64 }

func (m module) scale(x, y float64) float64 {
	switch {
	case x == 0:
		return 0
	case y == 0:
		return 1
	}
	return min(max((x/y-m.low)/(m.high-m.low), 0), 1)
}

func (m module) ratio(call *Subject, parts *[3]float64) Part {
	return Part{Subject: *call, Value: m.scale(parts[0], parts[1])}
}

// brevity compares the average duration of all calls with that of the caller's.
func (m module) brevity(call *Subject, parts *[3]float64) Part {
	calls, seconds, average := parts[0], parts[1], parts[2]
	return Part{Subject: *call, Value: m.scale(average, seconds/calls)}
}

func (s *setup) score(call *Subject, parts *[3]float64) Score {
	fofir, url, acd := parts[0], parts[1], parts[2]
	return Score{
		Caller: call.Caller, Callee: call.Callee, Timestamp: call.Timestamp, FoFiR: fofir, URL: url, ACD: acd,
		Score: float64(fofir*s.fofir.weight) + float64(url*s.url.weight) + float64(acd*s.acd.weight),
	}
}
