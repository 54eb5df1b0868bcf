package sink

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	redisQueue   = config.Text("redis.sink.queue", "", "the list to `LPUSH` to; set this or one of the next two")
	redisChannel = config.Text("redis.sink.channel", "", "the channel to `PUBLISH` on")
	redisStream  = config.Text("redis.sink.stream", "", "the stream to `XADD` to, with the text in the field `line`")
)

func init() {
	Register(config.Part{
		Name:     "RedisSink",
		Summary:  "pushes each result onto a list, publishes it, or adds it to a stream",
		Settings: slices.Concat(BatchSettings, []config.Declared{redisQueue, redisChannel, redisStream}, connect.RedisSettings),
	}, newRedis)
}

func newRedis(setup *Setup) topology.OpenSink {
	cfg, server := setup.Config, connect.ReadRedis(setup.Config)
	to := redisTarget{queue: redisQueue.Get(cfg), channel: redisChannel.Get(cfg), stream: redisStream.Get(cfg)}
	if len(to.queue+to.channel+to.stream) != max(len(to.queue), len(to.channel), len(to.stream), 1) {
		redisQueue.Fail(cfg, "want exactly one of that, %s and %s", redisChannel.Key(cfg), redisStream.Key(cfg))
	}
	server.Options.ReadTimeout, server.Options.WriteTimeout = setup.timeout(), setup.timeout()
	return setup.Batched(Destination{Retry: server.Retry, Text: setup.Text(Basic),
		Dial: func(ctx context.Context, env topology.Env) (Connection, error) {
			client, err := server.Dial(ctx)
			return &redisConnection{redisTarget: to, Client: client, env: env}, err
		},
	})
}

// redisTarget has one field set.
type redisTarget struct{ queue, channel, stream string }

type redisConnection struct {
	redisTarget
	*redis.Client
	env  topology.Env
	args []any
}

// redisText lets a message be an argument without an allocation.
type redisText Message

func (t *redisText) MarshalBinary() ([]byte, error) { return t.Text, nil }

func (c *redisConnection) Send(ctx context.Context, batch []Message) ([]Message, error) {
	if c.queue == "" {
		return c.sendEach(ctx, batch)
	}
	c.args = append(c.args[:0], "lpush", c.queue)
	for i := range batch {
		c.args = append(c.args, (*redisText)(&batch[i]))
	}
	return batch, redisFault(c.Do(ctx, c.args...).Err())
}

func (c *redisConnection) sendEach(ctx context.Context, batch []Message) (left []Message, err error) {
	pipeline := c.Pipeline()
	for i := range batch {
		if text := (*redisText)(&batch[i]); c.channel != "" {
			pipeline.Publish(ctx, c.channel, text)
		} else {
			pipeline.Do(ctx, "xadd", c.stream, "*", "line", text)
		}
	}
	answers, fault := pipeline.Exec(ctx)
	if _, answered := errors.AsType[redis.Error](fault); fault != nil && !answered {
		return batch, fault
	}
	var unheard int64
	for i, answer := range answers {
		if answer.Err() != nil {
			left, err = append(left, batch[i]), gravest(err, redisFault(answer.Err()))
		} else if receivers, ok := answer.(*redis.IntCmd); ok && receivers.Val() == 0 {
			unheard++
		}
	}
	if unheard > 0 {
		c.env.Count(Unheard, unheard, "")
	}
	return left, err
}

// redisFault sorts the errors that Redis itself answers into those that pass and those that do not.
func redisFault(err error) error {
	answer, ok := errors.AsType[redis.Error](err)
	if !ok {
		return err
	}
	switch code, _, _ := strings.Cut(answer.Error(), " "); code {
	case "LOADING", "BUSY", "OOM", "READONLY", "MASTERDOWN", "NOREPLICAS":
		return Refused(err)
	}
	return connect.Permanent(err)
}
