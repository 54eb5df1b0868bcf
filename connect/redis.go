package connect

import (
	"context"
	"net"
	"slices"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/millrace-bench/millrace/config"
)

var (
	redisHost     = Host("redis.server.host", "localhost", "the server")
	redisPort     = Port("redis.server.port", 6379, "its port")
	redisDatabase = config.Int("redis.database", 0, config.From(0), "the database's number")
	redisLogin    = DeclareLogin("redis")
	redisTLS      = DeclareTLS("redis")

	// RedisSettings are those that ReadRedis reads.
	RedisSettings = slices.Concat([]config.Declared{redisHost, redisPort, redisDatabase}, redisLogin.Settings(), redisTLS.Settings(), []config.Declared{RetryTimeout})
)

// Redis is how to reach a Redis server.
type Redis struct {
	Retry
	Options redis.Options
}

// ReadRedis reads RedisSettings. Its clients never repeat a command by
// themselves, so the caller's Retry knows of every possible repeat.
func ReadRedis(cfg config.Scope) Redis {
	address, secure := Address(cfg, redisHost, redisPort), redisTLS.Read(cfg)
	return Redis{Retry: NewRetry(cfg, "Redis", address), Options: redis.Options{
		Addr: address, DB: redisDatabase.Get(cfg), Username: redisLogin.Username.Get(cfg), Password: redisLogin.Password.Get(cfg),
		Dialer: func(ctx context.Context, network, address string) (net.Conn, error) {
			return Dial(ctx, network, address, secure)
		},
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, DisableIdentity: true,
	}}
}

func init() { logging.Disable() } // every fault also comes back as an error

// Dial returns a client of a server that has answered.
func (r Redis) Dial(ctx context.Context) (*redis.Client, error) {
	client := redis.NewClient(&r.Options)
	if err := client.Ping(ctx).Err(); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}
