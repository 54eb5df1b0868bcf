package topology

import "container/heap"

// timers lists the keys whose timers are set, by time. Many keys share a time,
// so the heap holds a bucket for each. A key that was dropped or set earlier
// stays in its old bucket, and is told apart when that fires.
type timers struct {
	soonest bucketHeap
	byTime  map[int64]*bucket // all but a new latest one, so that a lone timer never touches the map
	latest  *bucket           // the last one added to
	spare   []*bucket
}

type bucket struct {
	time   int64
	keys   []uint32
	listed bool // in byTime
}

func (q *timers) add(time int64, key uint32) {
	if q.latest == nil || q.latest.time != time {
		q.latest = q.bucketFor(time)
	}
	q.latest.keys = append(q.latest.keys, key)
}

func (q *timers) bucketFor(time int64) *bucket {
	if q.latest != nil && !q.latest.listed {
		if q.byTime == nil {
			q.byTime = map[int64]*bucket{}
		}
		q.byTime[q.latest.time], q.latest.listed = q.latest, true
	}
	b := q.byTime[time]
	if b != nil {
		return b
	}
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
	} else {
		b = new(bucket)
	}
	*b = bucket{time: time, keys: b.keys[:0]}
	heap.Push(&q.soonest, b)
	return b
}

// due returns the time of the first bucket.
func (q *timers) due() int64 {
	if len(q.soonest) == 0 {
		return Never
	}
	return q.soonest[0].time
}

// fire takes out the first bucket and calls visit with its keys.
func (q *timers) fire(visit func(keys []uint32)) {
	b := heap.Pop(&q.soonest).(*bucket)
	if b.listed {
		delete(q.byTime, b.time)
	}
	if b == q.latest {
		q.latest = nil
	}
	visit(b.keys)
	q.spare = append(q.spare, b)
}

type bucketHeap []*bucket

func (h bucketHeap) Len() int           { return len(h) }
func (h bucketHeap) Less(i, j int) bool { return h[i].time < h[j].time }
func (h bucketHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *bucketHeap) Push(b any)        { *h = append(*h, b.(*bucket)) }

func (h *bucketHeap) Pop() any {
	b := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return b
}
