package bridge

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// maxRestarts is how often the engine may start one task again. It ends a job that can never get further.
const maxRestarts = 25

// restarts reports whether the engine starts a task again when its worker has died.
func (h *hub) restarts() bool { return h.work.Patches || h.run.Plan.Guarantee != engine.NoGuarantee }

// lose fails the run for a worker that has gone, unless another takes its place in time.
func (h *hub) lose(m *member, cause error) {
	gone := fmt.Errorf("the worker of %s is gone: it or its JVM died, or the job was killed (%w)", h.name(m), cause)
	if !h.restarts() {
		offer(h.lost, gone)
		return
	}
	h.mu.Lock()
	m.gone = true
	h.mu.Unlock()
	time.AfterFunc(h.startLimit(), func() {
		if h.member(m.Stage, m.Index) == m {
			offer(h.lost, fmt.Errorf("%w, and the engine has not started it again within %v", gone, h.startLimit()))
		}
	})
}

func (h *hub) member(stage, index int) *member {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.members[stage][index]
}

// rejoin puts a worker in the place of an earlier one.
func (h *hub) rejoin(m *member) error {
	old := h.members[m.Stage][m.Index]
	switch {
	case h.ended:
		return errors.New("the run is over")
	case !h.restarts():
		return fmt.Errorf("the engine started %s again, and its state is lost", h.name(m))
	case old.restarts == maxRestarts:
		return fmt.Errorf("the engine has started %s again %d times; its log says why", h.name(m), maxRestarts)
	}
	h.members[m.Stage][m.Index], h.retired = m, append(h.retired, old)
	m.restarts, m.position = old.restarts+1, old.position
	h.run.Recovery.Restarts.Store(max(h.run.Recovery.Restarts.Load(), int64(m.restarts)))
	if h.work.Patches {
		m.work.Restarted, m.work.Position = h.started, m.position
		return nil
	}
	for _, n := range h.run.Plan.Stages[m.Stage].Nodes {
		if m.Index < n.Tasks {
			h.run.Metrics.Components[n.ID][m.Index].Update((*metrics.Counts).Rewind)
		}
	}
	return nil
}

// strike hands each fault to its worker, which brings it on itself. So no other process can be hit.
func (h *hub) strike() {
	for {
		select {
		case <-h.ctx.Done():
			return
		case s := <-h.run.Recovery.Strikes:
			m := h.member(s.Stage, s.Task)
			select {
			case m.faults <- s.Fault:
			default: // that worker is dead already
			}
			time.Sleep(3 * progressEvery)
			s.Struck()
			// A fault that went to a dead worker would do nothing, and yet be reported as overcome.
			for s.Kind == engine.Kill && h.ctx.Err() == nil && !h.isOver(m) {
				time.Sleep(progressEvery)
			}
		}
	}
}

// isOver reports whether every task has a worker again, after one was to be killed.
func (h *hub) isOver(killed *member) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !slices.ContainsFunc(slices.Concat(h.members...), func(m *member) bool { return !m.done && (m == killed || m.gone) })
}
