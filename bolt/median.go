package bolt

import "slices"

// Median is a multiset of numbers, none of them NaN, that gives its exact median.
//
// It keeps the distinct values in order, each with its count, cut into blocks so
// that a new value moves few others. It also remembers the last median, as the
// pivot, and how many values lie below that. The next one is found by walking
// from there, which takes no more steps than there have been changes.
type Median struct {
	blocks      []valueBlock // none is empty
	pivot       float64
	below, size int
}

type valueBlock struct {
	from   float64 // above all values of the blocks before it, and none of its own is lower; unused in the first
	values []counted
}

type counted struct {
	value float64
	count int
}

const (
	maxBlock = 128
	stride   = 16
)

// Len returns the number of values.
func (m *Median) Len() int { return m.size }

// Add adds a value.
func (m *Median) Add(value float64) {
	m.note(value, 1)
	if len(m.blocks) == 0 {
		m.blocks = append(m.blocks, valueBlock{})
	}
	b, i := m.find(value)
	values := m.blocks[b].values
	if i < len(values) && values[i].value == value {
		values[i].count++
		return
	}
	if values = slices.Insert(values, i, counted{value: value, count: 1}); len(values) == maxBlock {
		upper := slices.Clone(values[maxBlock/2:])
		m.blocks, values = slices.Insert(m.blocks, b+1, valueBlock{from: upper[0].value, values: upper}), values[:maxBlock/2]
	}
	m.blocks[b].values = values
}

// Remove takes out one of the values, which must be there.
func (m *Median) Remove(value float64) {
	m.note(value, -1)
	b, i := m.find(value)
	values := m.blocks[b].values
	switch values[i].count--; {
	case values[i].count > 0:
	case len(values) > 1:
		m.blocks[b].values = slices.Delete(values, i, i+1)
	default:
		m.blocks = slices.Delete(m.blocks, b, b+1)
	}
}

func (m *Median) note(value float64, change int) {
	if m.size += change; value < m.pivot {
		m.below += change
	}
}

// Value returns the middle value, or the mean of the middle two. There must be a value.
func (m *Median) Value() float64 {
	b, i := m.find(m.pivot)
	rank := (m.size - 1) / 2
	for m.below > rank {
		if i == 0 {
			b, i = b-1, len(m.blocks[b-1].values)
		}
		i--
		m.below -= m.blocks[b].values[i].count
	}
	middle := m.at(&b, &i)
	for m.below+middle.count <= rank {
		m.below, i = m.below+middle.count, i+1
		middle = m.at(&b, &i)
	}
	if m.pivot = middle.value; m.below+middle.count > m.size/2 {
		return middle.value
	}
	i++
	return (middle.value + m.at(&b, &i).value) / 2
}

// at returns value i of block b, after moving on to the next block if this one has ended.
func (m *Median) at(b, i *int) counted {
	if *i == len(m.blocks[*b].values) {
		*b, *i = *b+1, 0
	}
	return m.blocks[*b].values[*i]
}

// find returns the value's block, and its place there. Within a block it strides
// and then steps, because the processor can overlap those cache misses and not
// a binary search's. Where most values differ, such misses take most of the time.
func (m *Median) find(value float64) (b, i int) {
	for n := len(m.blocks); n > 1; n -= n / 2 {
		if m.blocks[b+n/2].from <= value {
			b += n / 2
		}
	}
	values := m.blocks[b].values
	for i+stride <= len(values) && values[i+stride-1].value < value {
		i += stride
	}
	for i < len(values) && values[i].value < value {
		i++
	}
	return b, i
}
