// Package flow assembles a topology from a YAML or JSON file.
//
// The file names spouts, bolts and sinks, and says what feeds each. All its
// tuples are of one type, the [Event]. Which fields the events of a stream have
// is its [Shape], which is worked out before the run. So a wrong name or type
// is refused by its line, and a handler reaches a [Field] without a look-up.
//
// A bolt for such files is registered by name, with its settings:
//
//	var of = flow.FieldName("field", "body", "the text to measure")
//
//	func init() {
//		flow.Register(config.Part{Name: "length", Summary: "adds a text's length", Settings: []config.Declared{of}}, newLength)
//	}
//
//	func newLength(s *flow.Setup) flow.Bolt {
//		text := s.Field(of, flow.Text)
//		shape, length := s.In.With("length", flow.Int)
//		return flow.Each(shape, func(e *flow.Event, out *flow.Out) {
//			result := *e
//			length.SetInt(&result, int64(len(text.Text(e))), out)
//			out.Emit(result)
//		})
//	}
//
// Handlers follow the rules of package topology: they keep nothing of their
// own, and [Keyed] hands them their state. Package flow/stock has the stock
// bolts, which use nothing but this API.
package flow
