// Package topology is the API in which applications are written.
//
// A topology is a graph of components joined by typed streams. A spout emits
// records, a bolt turns tuples into other tuples, and a sink takes results.
// An [App] wires one, a statement for each component:
//
//	lines := spout.From[record.Text](t, input)
//	words := topology.Bolt(splitter, topology.Shuffle(lines, split))
//	counts := topology.Bolt(counter, topology.Fields(words, byWord, count))
//	sink.To(output, counts)
//
// The result is a plain value, which package engine plans and runs.
//
// # Groupings and state
//
// A bolt runs as several tasks, and each input says which task gets a tuple:
// [Shuffle], [Fields], [Global] or [Broadcast]. Tasks run side by side and
// share the handler functions, so a handler keeps nothing of its own. The
// framework owns all state, hands each handler its part, and can snapshot it.
// What handlers only read, such as a model, is loaded once while wiring.
//
// # Time and order
//
// Every tuple has a [Place], inherited from the record or timer that caused
// it. An ordered bolt sees its input by place, however many tasks feed it, and
// may set timers on stream time. So results depend on the input and the
// settings alone: never on a clock, a thread count or the engine.
//
// # Ownership
//
// A handler's pointers are good until it returns, and it must not change its
// input. Text is never overwritten, but may point into a block of input: the
// framework copies keys, and a handler copies other text that it keeps in
// state for long (strings.Clone). A slice in an emitted tuple belongs to the
// tuple from then on.
package topology
