package topology

import "sync"

// Unhealthy says that a check of the component's own has failed, though the
// run can go on. The run's /health fails until recovered is called. Any
// goroutine may call either, and several faults may stand at once.
func (e Env) Unhealthy(fault error) (recovered func()) {
	if e.Ailing == nil {
		return func() {}
	}
	text := fault.Error()
	e.Ailing(text, 1)
	return sync.OnceFunc(func() { e.Ailing(text, -1) })
}

// SetHealth gives the outcome of a check of the bolt's own, in place of this
// task's last. The run's /health fails while that is not nil. Results do not change.
func (c *Context) SetHealth(fault error) {
	earlier := c.recovered
	if c.recovered = nil; fault != nil {
		c.recovered = c.env.Unhealthy(fault)
	}
	if earlier != nil {
		earlier()
	}
}
