package flow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

func TestAnEventHoldsWhatWasSetAsAMapDoes(t *testing.T) {
	out := &Out{Context: new(topology.Context)}
	for seed := range uint64(100) {
		random, want := rand.New(rand.NewPCG(seed, 0)), map[string]Value{}
		var shape Shape
		var e Event
		for range 40 {
			earlier, before, held := shape, e, appendValues(nil, shape.Fields, &e)
			var field *Field
			shape, field = shape.With(fmt.Sprint("f", random.IntN(12)), record.Kinds[random.IntN(len(record.Kinds))])
			if want[field.Name] = (Value{Bits: int64(random.Uint64())}); field.Kind == Text {
				want[field.Name] = Value{Text: strings.Repeat("é", random.IntN(200))}
			}
			field.Set(&e, want[field.Name], out)
			fresh := ShapeOf(shape.Fields...)
			made := fresh.Event(appendValues(nil, shape.Fields, &e), out)
			for i, f := range shape.Fields {
				if f.Value(&e) != want[f.Name] || fresh.Fields[i].Value(&made) != want[f.Name] {
					t.Fatalf("seed %d: %s is %v, and made afresh %v, want %v", seed, f.Name, f.Value(&e), fresh.Fields[i].Value(&made), want[f.Name])
				}
			}
			if !slices.Equal(appendValues(nil, earlier.Fields, &before), held) {
				t.Fatalf("seed %d: setting %s changed a copy", seed, field.Name)
			}
		}
	}
}

func TestSettingFieldsAllocatesNothingForEachEvent(t *testing.T) {
	out := &Out{Context: new(topology.Context)}
	var shape Shape
	for i := range 10 {
		shape, _ = shape.With(fmt.Sprint("f", i), record.Kinds[i%2])
	}
	if n := testing.AllocsPerRun(1000, func() {
		var e Event
		for _, f := range shape.Fields {
			f.Set(&e, Value{Text: "word", Bits: 7}, out)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
