package smartgrid

import "github.com/millrace-bench/millrace/record"

// plugList holds a value for each of a house's plugs, in the order in which they came.
type plugList[V any] struct {
	plugs  []record.Plug
	values []V
	places map[record.Plug]int
	next   int
}

// of returns the plug's value, a new one if need be. Plugs tend to report in
// the same order each time, so it tries the next one before the map.
func (l *plugList[V]) of(plug record.Plug) *V {
	at := l.next
	if at >= len(l.plugs) || l.plugs[at] != plug {
		at = l.placeOf(plug)
	}
	l.next = at + 1
	return &l.values[at]
}

func (l *plugList[V]) placeOf(plug record.Plug) int {
	at, known := l.places[plug]
	if !known {
		if l.places == nil {
			l.places = map[record.Plug]int{}
		}
		var zero V
		at = len(l.plugs)
		l.plugs, l.values, l.places[plug] = append(l.plugs, plug), append(l.values, zero), at
	}
	return at
}

// remove moves the last plug into the gap.
func (l *plugList[V]) remove(plug record.Plug) {
	at := l.placeOf(plug)
	last := len(l.plugs) - 1
	l.plugs[at], l.values[at], l.places[l.plugs[last]] = l.plugs[last], l.values[last], at
	l.plugs, l.values = l.plugs[:last], l.values[:last]
	delete(l.places, plug)
}

func (l *plugList[V]) clear() {
	l.plugs, l.values = l.plugs[:0], l.values[:0]
	clear(l.places)
}
