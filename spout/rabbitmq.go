package spout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	rabbitQueue    = config.Text("rabbitmq.spout.queue", "", "the queue to read, which must exist")
	rabbitPrefetch = config.Int("rabbitmq.spout.prefetch", 4096, config.Between(1, 65535), "the most messages that one task holds unacknowledged")

	redelivered = &topology.Tally{Name: "messages that RabbitMQ had delivered before", Advice: "they had not been acknowledged, and their results may appear twice"}
)

func init() {
	RegisterLive(config.Part{
		Name: "RabbitMQSpout", Aliases: []string{"RabbitMQSource"}, Summary: "reads a RabbitMQ queue, which its tasks share",
		Settings: slices.Concat([]config.Declared{rabbitQueue, rabbitPrefetch}, connect.RabbitMQSettings),
	}, newRabbitSpout)
}

func newRabbitSpout(setup *Setup) Live {
	cfg := setup.Config
	server, queue, prefetch := connect.ReadRabbitMQ(cfg), rabbitQueue.Get(cfg), rabbitPrefetch.Get(cfg)
	if queue == "" {
		rabbitQueue.Fail(cfg, "want the queue to read")
	}
	return Live{Tasks: threads.Get(cfg), Endless: true, OneOff: "a RabbitMQ queue", Recall: topology.RecallsUnacknowledged, Open: func(env topology.Env) ([]Subscription, error) {
		c := &rabbitConsumer{server: server, queue: queue, prefetch: prefetch}
		if err := server.First(env.Context, c.consume); err != nil {
			return nil, err
		}
		return []Subscription{{Index: env.Task, Receive: c.receive, Acknowledge: c.acknowledge, Close: c.close}}, nil
	}}
}

// rabbitConsumer is one task's share of a queue. Delivery tags start again
// with each connection, so a message's number is its tag plus base.
type rabbitConsumer struct {
	server   connect.RabbitMQ
	queue    string
	prefetch int

	conn       *amqp.Connection
	deliveries <-chan amqp.Delivery
	closed     chan *amqp.Error
	last       int64 // the number of the latest message

	mu      sync.Mutex // for acknowledge
	channel *amqp.Channel
	base    int64
}

func (c *rabbitConsumer) consume(ctx context.Context) error {
	conn, channel, err := c.server.Dial(ctx)
	if err != nil {
		return err
	}
	c.conn, c.closed = conn, channel.NotifyClose(make(chan *amqp.Error, 1))
	if err = channel.Qos(c.prefetch, 0, false); err == nil {
		c.deliveries, err = channel.Consume(c.queue, "", false, false, false, false, nil)
	}
	if err != nil {
		return errors.Join(err, c.close())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.channel, c.base = channel, c.last
	return nil
}

func (c *rabbitConsumer) receive(in *Inbox) (err error) {
	for err == nil {
		select {
		case <-in.Context.Done():
			return nil
		case d, open := <-c.deliveries:
			if !open {
				err = in.Reconnect(c.server.Retry, c.fault(), func() error { return c.consume(in.Context) })
				continue
			}
			if c.last = c.base + int64(d.DeliveryTag); d.Redelivered {
				in.Count(redelivered, 1, "")
			}
			err = in.PutMessage(c.queue, c.last, string(d.Body))
		}
	}
	return err
}

// fault closes a connection whose deliveries have stopped, and says why they did.
func (c *rabbitConsumer) fault() error {
	_ = c.close()
	if cause := <-c.closed; cause != nil {
		return cause
	}
	return fmt.Errorf("the server cancelled the consumer of %q", c.queue)
}

// acknowledge cannot fail: if its connection is gone, the server delivers the messages again, and that is counted.
func (c *rabbitConsumer) acknowledge(below int64) error {
	c.mu.Lock()
	channel, tag := c.channel, below-1-c.base
	c.mu.Unlock()
	if tag > 0 {
		_ = channel.Ack(uint64(tag), true)
	}
	return nil
}

// close closes the channel first, whose answer shows that the server has seen every acknowledgement.
func (c *rabbitConsumer) close() error {
	conn := c.conn
	abandon := time.AfterFunc(connect.StartTimeout, func() { _ = conn.CloseDeadline(time.Now()) })
	defer abandon.Stop()
	if c.channel != nil {
		_ = c.channel.Close()
	}
	if err := conn.Close(); !errors.Is(err, amqp.ErrClosed) {
		return err
	}
	return nil
}
