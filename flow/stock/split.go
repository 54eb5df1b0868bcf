package stock

import (
	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/topology"
)

var (
	splitField     = flow.FieldName("field", flow.Body, "the text to cut")
	splitInto      = flow.FieldName("into", "word", "the field that takes its place, with one piece")
	splitMode      = config.Choice("mode", bolt.WordModes, bolt.WordModeSummary)
	splitSeparator = config.Separator("separator", "", "what to cut at, in place of a `mode`")
)

func init() {
	flow.Register(config.Part{
		Name: "split", Summary: "emits an event for each word or piece of a text, with the other fields as they were",
		Settings: []config.Declared{splitField, splitInto, splitMode, splitSeparator},
	}, newSplit)
}

func newSplit(s *flow.Setup) flow.Bolt {
	text, name := s.Field(splitField, flow.Text), splitInto.Get(s.Config)
	if other := s.In.Find(name); other != nil && other != text {
		s.Fail(splitInto, "want a name that none of the other fields has: %s", s.In)
	}
	shape, piece := s.In.Renamed(text, name)
	cut := bolt.Cutters[splitMode.Get(s.Config)]
	if separator, given := splitSeparator.Lookup(s.Config); given {
		if cut = bolt.CutAt(separator); splitMode.IsSet(s.Config) {
			splitMode.Fail(s.Config, "and there is a separator too, want one or the other")
		}
	}
	return flow.Each(shape, func(e *flow.Event, out *flow.Out) {
		words := topology.Scratch[[]string](out.Context)
		for rest := text.Text(e); rest != ""; {
			*words, rest = cut(rest, (*words)[:0])
			for _, word := range *words {
				result := *e
				piece.SetText(&result, word, out)
				out.Emit(result)
			}
		}
	})
}
