package flow

import (
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

// New reads a bolt's settings and returns the bolt. It starts nothing. After a
// fault in a setting it should carry on, so that the others are found too.
type New func(*Setup) Bolt

// Bolts holds the bolts that files can name, each as a [New].
var Bolts config.Registry

// Register adds a bolt. Call it from an init function. The keys of its
// settings are those of the file; bolt, from, when and threads are taken.
func Register(part config.Part, build New) { Bolts.Add(part, build) }

type stream = topology.Stream[Event]

// Bolt is the work of a bolt, as made by [Each] or [Keyed].
type Bolt struct {
	// Shape is that of the events that it emits.
	Shape Shape
	// AtMostOne promises that it emits up to one event for each that it takes, and none from a timer.
	AtMostOne bool
	// AnyOrder promises that a keyed bolt with no timer emits the same events in
	// whatever order it takes them. If only sinks follow it, its input is then not sorted.
	AnyOrder bool

	keyed, global bool
	parts         func(inputs []*stream) []topology.Part[Event]
}

// Each returns a bolt with no state, which emits events of the given shape.
func Each(shape Shape, handle func(e *Event, out *Out)) Bolt {
	return Bolt{Shape: shape, parts: func(inputs []*stream) (parts []topology.Part[Event]) {
		for _, in := range inputs {
			parts = append(parts, topology.Shuffle(in, handle))
		}
		return parts
	}}
}

// MaxKeyFields is the most fields that a key may have.
const MaxKeyFields = 4

// Keyed returns a bolt that has a state, at first the zero S, for each value of
// the fields by. With no fields it has one state, and is one task. S is plain
// data, and may hold events. onTimer may be nil; see [topology.Context.SetTimer].
//
// It takes its events in source order. Those that one record or one moment's
// timers gave come in no set order, so its results must not depend on theirs: see [Setup.Tied].
func Keyed[S any](shape Shape, by []*Field, handle func(e *Event, state *S, out *Out), onTimer func(state *S, out *Out)) Bolt {
	b := Bolt{Shape: shape, keyed: true, global: len(by) == 0}
	name := strings.Join(Shape{Fields: by}.Names(), ", ")
	switch {
	case b.global:
		b.parts = keyedParts[topology.Whole](onTimer, func(in *stream) topology.Part[Event] { return topology.Global(in, handle) })
	case len(by) == 1 && by[0].Kind == Text:
		key := textKey(by[0]).Called(name)
		b.parts = keyedParts[string](onTimer, func(in *stream) topology.Part[Event] { return topology.Fields(in, key, handle) })
	default:
		key := topology.By(name, func(e *Event) compound {
			var v [MaxKeyFields]Value
			appendValues(v[:0], by, e)
			return compound{v[0], v[1], v[2], v[3]}
		})
		b.parts = keyedParts[compound](onTimer, func(in *stream) topology.Part[Event] { return topology.Fields(in, key, handle) })
	}
	if len(by) > MaxKeyFields {
		panic("flow: the key " + name + " has too many fields")
	}
	return b
}

type compound struct{ a, b, c, d Value }

func textKey(f *Field) topology.Key[Event, string] {
	if i := slices.Index(textSlots, f.slot); i >= 0 {
		return topology.Field[Event, string]([]string{"body", "text"}[i])
	}
	return topology.By("", f.Text)
}

func keyedParts[K comparable, S any](onTimer func(*S, *Out), take func(*stream) topology.Part[Event]) func([]*stream) []topology.Part[Event] {
	return func(inputs []*stream) (parts []topology.Part[Event]) {
		for _, in := range inputs {
			parts = append(parts, take(in))
		}
		if onTimer != nil {
			parts = append(parts, topology.OnTimer(func(_ K, state *S, out *Out) { onTimer(state, out) }))
		}
		return parts
	}
}
