package spout

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	redisPattern = config.Text("redis.server.pattern", "", "the channels to subscribe to, as a pattern of `PSUBSCRIBE`")
	redisQueue   = config.Int("redis.server.queue_size", 1000, config.Between(1, 1e6), "messages that may wait here; beyond that they wait in Redis")
)

func init() {
	RegisterLive(config.Part{
		Name: "RedisSpout", Aliases: []string{"RedisSource"}, Summary: "reads the messages that are published to Redis channels",
		Settings: slices.Concat([]config.Declared{redisPattern, redisQueue}, connect.RedisSettings),
	}, newRedisSpout)
}

func newRedisSpout(setup *Setup) Live {
	server, pattern := connect.ReadRedis(setup.Config), redisPattern.Get(setup.Config)
	if pattern == "" {
		redisPattern.Fail(setup.Config, "want the channels to read, such as tweets or sensors.*")
	}
	return Live{Endless: true, OneOff: "a Redis channel", Queue: redisQueue.Get(setup.Config), Open: func(env topology.Env) ([]Subscription, error) {
		r := &redisSubscriber{Retry: server.Retry, client: redis.NewClient(&server.Options), pattern: pattern}
		if err := r.First(env.Context, r.subscribe); err != nil {
			r.client.Close()
			return nil, err
		}
		return []Subscription{{Receive: r.receive, Close: r.client.Close}}, nil
	}}
}

type redisSubscriber struct {
	connect.Retry
	client   *redis.Client
	pattern  string
	channels *redis.PubSub
	received int64
}

// subscribe returns once the server has confirmed the subscription.
func (r *redisSubscriber) subscribe(ctx context.Context) error {
	r.channels = r.client.PSubscribe(ctx)
	err := r.channels.PSubscribe(ctx, r.pattern)
	if err == nil {
		_, err = r.channels.ReceiveTimeout(ctx, connect.StartTimeout)
	}
	if err != nil {
		r.channels.Close()
	}
	return err
}

func (r *redisSubscriber) receive(in *Inbox) (err error) {
	for err == nil {
		err = in.ReconnectWithGap(r.Retry, r.listen(in, r.channels), func() error { return r.subscribe(in.Context) })
	}
	return err
}

// listen takes messages until the first fault. The library's own Channel
// would reconnect unseen, and drop messages when it is full.
func (r *redisSubscriber) listen(in *Inbox, channels *redis.PubSub) error {
	defer channels.Close()
	defer context.AfterFunc(in.Context, func() { channels.Close() })()
	for {
		message, err := channels.ReceiveMessage(in.Context)
		if err == nil {
			r.received++
			err = in.PutMessage(message.Channel, r.received, message.Payload)
		}
		if err != nil {
			return err
		}
	}
}
