package sink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	rabbitQueue      = config.Text("rabbitmq.sink.queue", "", "the queue; a durable one is declared if it does not exist")
	rabbitExchange   = config.Text("rabbitmq.sink.exchange", "", "an exchange that exists, in place of a queue")
	rabbitRoutingKey = config.Text("rabbitmq.sink.routing_key", "", "the routing key for that exchange")
)

func init() {
	Register(config.Part{
		Name:     "RabbitMQSink",
		Summary:  "a persistent message a result, with publisher confirms",
		Settings: slices.Concat(BatchSettings, []config.Declared{rabbitQueue, rabbitExchange, rabbitRoutingKey}, connect.RabbitMQSettings),
	}, newRabbitMQ)
}

func newRabbitMQ(setup *Setup) topology.OpenSink {
	cfg, server := setup.Config, connect.ReadRabbitMQ(setup.Config)
	exchange, key, size := rabbitExchange.Get(cfg), rabbitQueue.Get(cfg), batchSize.Get(cfg)
	if (exchange == "") == (key == "") {
		rabbitQueue.Fail(cfg, "want either that or %s", rabbitExchange.Key(cfg))
	}
	if exchange != "" {
		key = rabbitRoutingKey.Get(cfg)
	}
	return setup.Batched(Destination{Retry: server.Retry, Text: setup.Text(Basic),
		Dial: func(ctx context.Context, _ topology.Env) (_ Connection, err error) {
			p := &publisher{exchange: exchange, key: key}
			if p.conn, p.channel, err = server.Dial(ctx); err != nil {
				return nil, err
			}
			defer context.AfterFunc(ctx, func() { p.Close() })()
			if err := p.prepare(); err != nil {
				p.Close()
				return nil, err
			}
			p.returned = p.channel.NotifyReturn(make(chan amqp.Return, size))
			p.closed = p.channel.NotifyClose(make(chan *amqp.Error, 1))
			return p, nil
		},
	})
}

type publisher struct {
	conn          *amqp.Connection
	channel       *amqp.Channel
	exchange, key string
	returned      chan amqp.Return // with room for a batch; a return comes before its confirmation
	closed        chan *amqp.Error
	pending       []*amqp.DeferredConfirmation
}

// prepare checks the exchange or queue, leaving one that exists as it is, and asks for confirmations.
func (p *publisher) prepare() (err error) {
	if p.exchange != "" {
		err = p.channel.ExchangeDeclarePassive(p.exchange, "", true, false, false, false, nil)
	} else if _, err = p.channel.QueueDeclarePassive(p.key, true, false, false, false, nil); err != nil {
		if p.channel, err = p.conn.Channel(); err == nil { // the refusal closed the first
			_, err = p.channel.QueueDeclare(p.key, true, false, false, false, nil)
		}
	}
	if err != nil {
		return err
	}
	return p.channel.Confirm(false)
}

func (p *publisher) Send(ctx context.Context, batch []Message) (left []Message, err error) {
	if p.channel.IsClosed() {
		return batch, Refused(p.whyClosed())
	}
	p.pending = p.pending[:0]
	for _, m := range batch {
		const mandatory, immediate = true, false
		confirmation, err := p.channel.PublishWithDeferredConfirm(p.exchange, p.key, mandatory, immediate,
			amqp.Publishing{DeliveryMode: amqp.Persistent, Timestamp: time.Unix(0, m.Time), Body: m.Text})
		if err != nil {
			return batch, gravest(err, p.whyClosed())
		}
		p.pending = append(p.pending, confirmation)
	}
	for i, confirmation := range p.pending {
		if taken, _ := confirmation.WaitContext(ctx); !taken {
			left = append(left, batch[i])
		}
	}
	switch {
	case len(p.returned) > 0:
		return left, connect.Permanent(fmt.Errorf("no queue takes the routing key %q from the exchange %q", p.key, p.exchange))
	case len(left) == 0:
		return nil, nil
	case p.channel.IsClosed():
		return left, p.whyClosed()
	}
	return left, errors.New("messages were not confirmed, as when a queue is full")
}

func (p *publisher) whyClosed() error {
	select {
	case reason := <-p.closed:
		if reason != nil && (reason.Code == amqp.AccessRefused || reason.Code == amqp.PreconditionFailed) {
			return connect.Permanent(reason)
		} else if reason != nil {
			return reason
		}
	default:
	}
	return amqp.ErrClosed
}

func (p *publisher) Close() error { return p.conn.CloseDeadline(time.Now().Add(time.Second)) }
