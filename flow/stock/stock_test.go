package stock_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/config"
	_ "github.com/millrace-bench/millrace/flow/stock"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

const (
	head = `spouts:
  in: {parser: DelimitedParser, parser.fields: {at: time, k: text, n: int, body: text}, parser.time_format: ms, parser.header: false}
`
	input = "0,a,5,x y\n400,b,-1,y\n999,a,2,z z\n1000,a,4,w\n900,b,0,late\n5000,b,7,v\n"
)

func run(t *testing.T, bolts string) *testkit.Outcome {
	return testkit.Run(t, testkit.Job{App: clitest.File(t, "t.yaml", head+"bolts: {"+bolts+"}\nsinks: {out: {class: ConsoleSink}}"), Input: input})
}

func TestEachBolt(t *testing.T) {
	for bolts, want := range map[string]string{
		`a: {bolt: filter, where: 'n > 2 && k == "a"'}`: "at=0, k=a, n=5, body=x y|at=1000, k=a, n=4, body=w",
		`a: {bolt: transform, when: n <= 0, set: {k: n * 2, half: k / 4, at: at + 1, late: $time > at, n: 'string(n) + body'}, keep: [late, half, k, at, n]}`: "late=false, half=-0.5, k=-2, at=401, n=-1y|late=true, half=0, k=0, at=901, n=0late",
		`a: {bolt: split, when: at == 0}`:                                    "at=0, k=a, n=5, word=x|at=0, k=a, n=5, word=y",
		`a: {bolt: split, separator: a, into: body, when: n == 0}`:           "at=900, k=b, n=0, body=l|at=900, k=b, n=0, body=te",
		`a: {bolt: count, into: seen, when: n > 4}`:                          "seen=1|seen=2",
		`a: {bolt: split, when: n == 2}, b: {bolt: count, by: [word, n, k]}`: "word=z, n=2, k=a, count=1|word=z, n=2, k=a, count=2",
		`a: {bolt: window, size_sec: 1}`:                                     "start=0, end=1000, count=3|start=1000, end=2000, count=2|start=5000, end=6000, count=1",
		`a: {bolt: window, by: k, field: n, size_sec: 2, slide_sec: 1, when: k == "a"}`: "k=a, start=-1000, end=1000, count=2, sum=7, mean=3.5, min=2, max=5|" +
			"k=a, start=0, end=2000, count=3, sum=11, mean=3.6666666666666665, min=2, max=5|k=a, start=1000, end=3000, count=1, sum=4, mean=4, min=4, max=4",
		`a: {bolt: window, by: k, size_sec: 1}, b: {bolt: top, n: 1}`:                             "k=a, start=0, end=1000, count=2, rank=1|k=a, start=1000, end=2000, count=1, rank=1|k=b, start=5000, end=6000, count=1, rank=1",
		`a: {bolt: count, by: k}, b: {bolt: top, distinct: k, size_sec: 2}`:                       "k=a, count=3, rank=1|k=b, count=2, rank=2|k=b, count=3, rank=1",
		`a: {bolt: top, field: n, order: lowest, n: 2, size_sec: 60}`:                             "at=400, k=b, n=-1, body=y, rank=1|at=900, k=b, n=0, body=late, rank=2",
		`a: {bolt: batch, size: 2, separator: +, wait_sec: 10}`:                                   "body=x y+y, count=2|body=z z+w, count=2|body=late+v, count=2",
		`a: {bolt: batch, by: k, when: k == "a"}`:                                                 `k=a, body=x y\nz z, count=2|k=a, body=w, count=1`,
		`a: {bolt: split}, b: {bolt: batch, field: word, size: 3, separator: comma, wait_sec: 2}`: "word=x,y,y, count=3|word=z,z,w, count=3|word=late, count=1|word=v, count=1",
		`a: {bolt: log, every: 4}, b: {bolt: filter, where: "false"}`:                             "a: at=0, k=a, n=5, body=x y|a: at=900, k=b, n=0, body=late",
	} {
		if got := strings.ReplaceAll(strings.TrimSpace(run(t, bolts).Console), "\n", "|"); got != want {
			t.Errorf("%s\ngave %s\nwant %s", bolts, got, want)
		}
	}
}

func TestAnEventWhoseExpressionFailsIsCounted(t *testing.T) {
	o := run(t, "a: {bolt: transform, set: {x: 1 / n}}, b: {bolt: filter, where: n > 0 || int(k) > 0}")
	o.Remarked(`events left out because an expression failed: 2 a: the result is "+Inf", want a value of type float; b: invalid operation: int(b)`)
	if n := len(o.Rows("")); n != 4 {
		t.Errorf("%d events are left, want 4", n)
	}
}

// Every stateful bolt here takes events that share a place, from several tasks.
const tangle = head + `bolts:
  words: {bolt: split}
  scaled: {bolt: transform, set: {x: 'n * 10.0 ** len(word) / 7', tag: 'k + word', length: len(word)}}
  counts: {bolt: count, by: word}
  both: {bolt: log, from: [scaled, odd], every: 1000000}
  odd: {bolt: filter, from: scaled, where: n % 2 == 1}
  sums: {bolt: window, from: both, by: [k, length], field: x, size_sec: 0.09, slide_sec: 0.03}
  again: {bolt: window, by: length, field: sum, size_sec: 0.2}
  best: {bolt: top, from: sums, by: k, n: 2}
  leaders: {bolt: top, from: counts, distinct: word, n: 4, size_sec: 0.05}
  words2: {bolt: batch, from: both, by: k, field: tag, size: 7, wait_sec: 0.02}
  names: {bolt: batch, from: best, field: k, size: 3}
sinks: {a: {from: again}, b: {from: names}, c: {from: leaders}, d: {from: words2}, e: {from: counts, when: $time % 2 == 0}}
`

func TestTasksAndBatchSizesChangeNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for i := range 600 {
		fmt.Fprintf(&text, "%d,%c,%d,", i/2*3+random.IntN(5), 'a'+random.IntN(4), random.IntN(2000)-1000)
		for range 1 + random.IntN(6) {
			fmt.Fprint(&text, strings.Repeat(string(rune('p'+random.IntN(3))), 1+4*random.IntN(4)), " ")
		}
		text.WriteString("\n")
	}
	job := testkit.Job{App: clitest.File(t, "t.yaml", tangle), Input: text.String()}
	want := testkit.Run(t, job)
	for name, sink := range want.Sinks {
		if sink.Count < 15 {
			t.Errorf("%s took only %d results", name, sink.Count)
		}
	}
	for range 8 {
		job.Parallelism = 1 + random.IntN(4)
		job.Set = []string{fmt.Sprint("topology.batch_size=", 1<<random.IntN(8)), "topology.fuse=" + []string{"none", "forward", "keyed"}[random.IntN(3)]}
		if got := clitest.Digests(*testkit.Run(t, job).Result); !maps.Equal(got, clitest.Digests(*want.Result)) {
			t.Errorf("%d tasks, %s: the digests are %v, want %v", job.Parallelism, job.Set, got, clitest.Digests(*want.Result))
		}
	}
}

// Each bolt is replaced by a restored snapshot of itself after every event.
func TestAllStateIsInTheSnapshot(t *testing.T) {
	app, err := topology.Find(clitest.File(t, "t.yaml", tangle))
	if err != nil {
		t.Fatal(err)
	}
	results := func(restore bool) (sum uint64) {
		cfg, _ := config.Load("")
		graph := topology.Build(app, cfg, topology.Options{Inputs: map[string]string{"": clitest.File(t, "in", strings.Repeat(input, 3))}})
		env := topology.Env{Context: t.Context(), BatchSize: 1, Now: func() int64 { return 0 }, Wake: func() {}}
		operators := map[*topology.Node]*topology.Operator{}
		var emit func(*topology.Port, topology.Batch)
		emit = func(port *topology.Port, b topology.Batch) {
			for _, e := range port.Edges {
				if e.To.Role == topology.SinkRole {
					sum += new(topology.Digester).Sum(b)
					continue
				}
				op := e.To.NewOperator(env, emit)
				if old := operators[e.To]; old != nil && !restore {
					op = old
				} else if old != nil {
					if err := op.Restore(old.Snapshot(nil)); err != nil {
						t.Fatal(err)
					}
				}
				for operators[e.To] = op; op.Process(e.Index, b) == 0; {
					op.Fire(0)
				}
			}
		}
		sources, err := graph.Nodes[0].Spout.Open(env)
		for err == nil {
			var b topology.Batch
			if b, err = sources[0].Read(1); b.Len() > 0 {
				emit(graph.Nodes[0].Outputs[0], b)
			}
		}
		return sum
	}
	if plain, restored := results(false), results(true); plain == 0 || plain != restored {
		t.Errorf("the digest is %x, and with snapshots %x", plain, restored)
	}
}
