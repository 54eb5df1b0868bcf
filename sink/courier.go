package sink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

// courier gets one batch at a time to a destination, through faults.
type courier struct {
	Destination
	env     topology.Env
	cancel  func()
	timeout time.Duration
	conn    Connection // nil while there is none
	hangUp  func()     // closes conn, once
}

func (c *courier) dial(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connect.StartTimeout)
	defer cancel()
	conn, err := c.Dial(ctx, c.env)
	if err == nil { // an error in closing loses nothing: what was not confirmed is sent again
		c.conn, c.hangUp = conn, sync.OnceFunc(func() { conn.Close() })
	}
	return err
}

func (c *courier) disconnect() {
	if c.conn != nil {
		c.hangUp()
		c.conn = nil
	}
}

func (c *courier) deliver(left []Message) error {
	inDoubt := 0
	err := c.Do(c.env, func() (err error) {
		if c.conn == nil {
			if err := c.dial(c.env.Context); err != nil {
				return err
			}
		}
		left, err = c.send(left)
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			inDoubt = max(inDoubt, len(left))
		}
		return err
	})
	if err == nil && inDoubt > 0 && !c.Idempotent {
		c.env.Count(Repeats, int64(inDoubt), c.Server)
	}
	return err
}

func (c *courier) send(messages []Message) ([]Message, error) {
	ctx, cancel := context.WithTimeout(c.env.Context, c.timeout)
	defer cancel()
	spare := context.AfterFunc(ctx, c.hangUp)
	left, err := c.conn.Send(ctx, messages)
	if spared := spare(); !spared || err != nil {
		c.disconnect()
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer in %v (sink.timeout_sec): %w", c.timeout, err)
	}
	return left, err
}
