package bridge

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/task"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/topology"
)

// mixed has a field of each shape.
type mixed struct {
	Text  string
	Inner struct {
		Whole int64
		Small int8
	}
	Float float64
	List  []string
	Flag  bool
}

type word struct{ Text string }

// planOf returns two stages of the given number of tasks, with one edge of Ts between them.
func planOf[T any](t testing.TB, tasks int) *engine.Plan {
	cfg, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	app := topology.App{Name: "test", Prefix: "t", Wire: func(t *topology.Topology) {
		sink.To(sink.Spec{}, topology.AddSpout[T](t, &topology.Node{Name: "spout", Tasks: tasks}))
	}}
	return engine.NewPlan(topology.Build(app, cfg, topology.Options{Parallelism: tasks}), engine.FuseNone)
}

func randomParcel(r *rand.Rand, e *topology.Edge, from int) task.Parcel {
	number := func() int64 {
		return []int64{0, 1, -1, r.Int64N(200), r.Int64(), math.MinInt64, math.MaxInt64}[r.IntN(7)]
	}
	tuples := make([]mixed, r.IntN(6))
	stamps := make([]topology.Stamp, len(tuples))
	for i := range tuples {
		m := &tuples[i]
		m.Text = strings.Repeat("é", []int{0, 3, 100 + r.IntN(30), fullFrame / 3}[min(r.IntN(4), r.IntN(4))])
		m.Inner.Whole, m.Inner.Small, m.Float, m.Flag = number(), int8(number()), r.NormFloat64(), r.IntN(2) == 0
		if m.Flag {
			m.List = []string{"a", ""}
		}
		stamps[i] = topology.Stamp{Place: topology.Place{Time: number(), Order: uint64(number())}, Origin: number()}
	}
	p := task.Parcel{Edge: e, From: from, Tuples: topology.BatchOf(e.From.Layout, tuples, stamps), Marked: r.IntN(2) == 0}
	if p.Marked {
		p.Marker = task.Marker{Place: topology.Place{Time: number(), Order: uint64(number())}, Origin: number(), Last: number(), Drained: r.IntN(2) == 0}
	}
	return p
}

// events lists a parcel's tuples, stamps and marker in order.
func events(p task.Parcel) (all []any) {
	for i, tuple := range topology.Tuples[mixed](p.Tuples) {
		all = append(all, tuple, p.Tuples.Stamps[i].Place, p.Tuples.Stamps[i].Origin)
	}
	if p.Marked {
		all = append(all, p.Marker)
	}
	return all
}

// recordsOf cuts frames into records as Java does, but leaves each its length.
func recordsOf(t testing.TB, frames io.Reader) (records [][]byte) {
	for {
		f, err := readFrame(frames, nil)
		if errors.Is(err, io.EOF) {
			return records
		} else if err != nil {
			t.Fatal(err)
		}
		for body := f.body; len(body) > 0; {
			start, end := 1, 1+int(body[0])
			if body[0] == longRecord {
				start, end = 5, 5+int(binary.LittleEndian.Uint32(body[1:]))
			}
			if end == len(body) && body[start+atFlags]&flagExchange == 0 {
				t.Fatal("a frame's last record does not ask for an exchange")
			}
			records, body = append(records, body[:end]), body[end:]
		}
	}
}

// sent returns what a sender emits to task 0: as records that end in a repeat, and as events.
func sent(t testing.TB, r *rand.Rand, plan *engine.Plan, from, parcels int) (records [][]byte, want []any) {
	var frames bytes.Buffer
	out := newOutbox(&frames, plan, plan.Stages[0], from, false)
	for range parcels {
		p := randomParcel(r, plan.Topology.Edges[0], from)
		want = append(want, events(p)...)
		out.Send(p)
	}
	out.addCounted(out.edges[0], 0, flagMarker|flagRepeat)
	out.flush(answerLast, 0)
	return recordsOf(t, &frames), want
}

func TestLanesArriveWholeHoweverTheyAreMixed(t *testing.T) {
	for seed := range uint64(30) {
		r, plan := rand.New(rand.NewPCG(seed, 0)), planOf[mixed](t, 3)
		plan.BatchSize = 1 + r.IntN(8)
		var lanes [3][][]byte
		var want, got [3][]any
		for from := range lanes {
			lanes[from], want[from] = sent(t, r, plan, from, 20)
		}
		in := newInbox(plan, plan.Stages[1], 0, false, func(p task.Parcel) error {
			got[p.From] = append(got[p.From], events(p)...)
			return nil
		})
		for len(slices.Concat(lanes[:]...)) > 0 {
			var body []byte
			for range r.IntN(30) {
				if lane := &lanes[r.IntN(3)]; len(*lane) > 0 {
					body, *lane = append(body, (*lane)[0]...), (*lane)[1:]
				}
			}
			if err := in.deliver(body); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: what arrived is not what was sent", seed)
		}
	}
}

func TestAnyLostOrDoubledRecordFailsTheRun(t *testing.T) {
	plan := planOf[mixed](t, 1)
	records, _ := sent(t, rand.New(rand.NewPCG(1, 0)), plan, 0, 6)
	for i := range len(records) - 1 {
		for _, changed := range [][][]byte{slices.Concat(records[:i], records[i+1:]), slices.Concat(records[:i+1], records[i:])} {
			in := newInbox(plan, plan.Stages[1], 0, false, func(task.Parcel) error { return nil })
			if err := in.deliver(slices.Concat(changed...)); err == nil || !strings.Contains(err.Error(), "spout -> sink: the engine delivered") {
				t.Errorf("with %d records for %d, at record %d: %v", len(changed), len(records), i, err)
			}
		}
	}
}

func TestSizeLimits(t *testing.T) {
	head := binary.LittleEndian.AppendUint32(nil, maxFrame+1)
	if _, err := readFrame(bytes.NewReader(append(head, askRecords, 0, 0, 0, 0)), nil); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("a frame that is too long gives %v", err)
	}
	plan := planOf[word](t, 1)
	e, out := plan.Topology.Edges[0], newOutbox(io.Discard, plan, plan.Stages[0], 0, false)
	out.Send(task.Parcel{Edge: e, Tuples: topology.BatchOf(e.From.Layout, []word{{strings.Repeat("x", maxTuple)}}, make([]topology.Stamp, 1))})
	if out.err == nil || !strings.Contains(out.err.Error(), "32 MiB") {
		t.Errorf("a tuple that is too long gives %v", out.err)
	}
}

func FuzzFrames(f *testing.F) {
	plan := planOf[mixed](f, 2)
	plan.BatchSize = 4
	for seed := range uint64(20) {
		records, _ := sent(f, rand.New(rand.NewPCG(seed, 0)), plan, int(seed%2), 2)
		var whole bytes.Buffer
		if err := writeFrame(&whole, askRecords, 0, append(make([]byte, frameHead), slices.Concat(records...)...)); err == nil && whole.Len() < 2000 {
			f.Add(whole.Bytes())
			f.Add(whole.Bytes()[frameHead : whole.Len()/2+frameHead/2])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := readFrame(bytes.NewReader(data), data); err == nil {
			data = read.body
		}
		var digester topology.Digester
		_ = newInbox(plan, plan.Stages[1], 0, false, func(p task.Parcel) error {
			digester.Sum(p.Tuples) // which reads every field
			for _, tuple := range topology.Tuples[mixed](p.Tuples) {
				if len(tuple.Text) > len(data) || len(tuple.List) > len(data) {
					t.Errorf("%d bytes gave a larger tuple", len(data))
				}
			}
			return nil
		}).deliver(data)
	})
}

func BenchmarkWords(b *testing.B) {
	plan, r := planOf[word](b, 1), rand.New(rand.NewPCG(1, 0))
	e, words, stamps := plan.Topology.Edges[0], make([]word, plan.BatchSize), make([]topology.Stamp, plan.BatchSize)
	for i := range words {
		words[i].Text, stamps[i].Order = "abcdefghi"[r.IntN(8):], uint64(i/10)
	}
	batch := topology.BatchOf(e.From.Layout, words, stamps)
	out := newOutbox(io.Discard, plan, plan.Stages[0], 0, false)
	each := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.N*len(words))/b.Elapsed().Seconds(), "tuples/s")
		})
	}
	each("write", func() {
		out.flush(answerLast, 0)
		out.addTuples(out.edges[0], 0, batch)
	})
	out.flush(answerLast, 0)
	out.addTuples(out.edges[0], 0, batch)
	in := newInbox(plan, plan.Stages[1], 0, false, func(task.Parcel) error { return nil })
	each("read", func() {
		if err := in.deliver(out.buf[frameHead:]); err != nil {
			b.Fatal(err)
		}
	})
}
