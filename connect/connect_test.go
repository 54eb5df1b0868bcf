package connect_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/segmentio/kafka-go"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/topology"
)

func scope(t *testing.T, settings ...string) config.Scope {
	t.Helper()
	c, err := config.Parse("test", []byte("x."+strings.Join(settings, "\nx.")))
	if err != nil {
		t.Fatal(err)
	}
	return c.Scope("x")
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestRetry(t *testing.T) {
	broken := errors.New("broken")
	for _, c := range []struct {
		timeout    string
		failures   int
		failure    error
		want       string
		reconnects int64
	}{
		{"5", 0, nil, "", 0},
		{"5", 4, broken, "", 1},
		{"5", 1000, broken, "Thing at here: still failing after 5s (retry.timeout_sec): broken", 0},
		{"5", 1, connect.Permanent(broken), "Thing at here: broken", 0},
		{"0", 1, broken, "Thing at here: broken", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var reconnects int64
			env := topology.Env{Context: t.Context(), Count: func(_ *topology.Tally, n int64, _ string) { reconnects += n }}
			wantError(t, connect.NewRetry(scope(t, "retry.timeout_sec="+c.timeout), "Thing", "here").Do(env, func() error {
				if c.failures--; c.failures >= 0 {
					return c.failure
				}
				return nil
			}), c.want)
			if reconnects != c.reconnects {
				t.Errorf("%d reconnects, want %d", reconnects, c.reconnects)
			}
		})
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string][]string{
		"a, b:1;[::1]:2,::1": {"a:9092", "b:1", "[::1]:2", "[::1]:9092"},
		"":                   {"localhost:9092"},
		"a:0":                nil, "a:b": nil, "http://a:1": nil, ":1": nil, "user@a": nil,
	} {
		cfg := scope(t, "kafka.zookeeper.host="+text)
		got := connect.ReadKafka(cfg).Brokers
		if _, err := cfg.Config().Check("x"); (err != nil) != (want == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestKafkaLogsIn(t *testing.T) {
	server := servertest.Need(t, "kafka")
	port, _ := strconv.Atoi(server.Port)
	broker := fmt.Sprintf("kafka.brokers=%s:%d", server.Host, port+2)
	for _, mechanism := range []string{"plain", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		for password, want := range map[string]error{"tester-password": kafka.UnknownTopicOrPartition, "wrong": kafka.SASLAuthenticationFailed} {
			cluster := connect.ReadKafka(scope(t, broker, "kafka.sasl.mechanism="+mechanism, "kafka.username=tester", "kafka.password="+password))
			if _, err := cluster.Partitions(t.Context(), servertest.Unique()); !errors.Is(err, want) {
				t.Errorf("%s with %s: got %v, want %v", mechanism, password, err, want)
			}
		}
	}
}

func TestRedisLogsInOverTLS(t *testing.T) {
	server, pem := servertest.Need(t, "redis").BehindTLS()
	user := servertest.Unique()
	server.Client("", "acl", "setuser", user, "on", ">right", "+@all")
	defer server.Client("", "acl", "deluser", user)
	for last, want := range map[string]string{"redis.database=1": "", "redis.password=wrong": "WRONGPASS", "redis.tls.ca=": "unknown authority"} {
		client, err := connect.ReadRedis(scope(t, "redis.server.host="+server.Host, "redis.server.port="+server.Port,
			"redis.username="+user, "redis.password=right", "redis.tls.ca="+pem, "redis.tls.cert="+pem, last)).Dial(t.Context())
		if wantError(t, err, want); err == nil {
			client.Close()
		}
	}
}

func TestRabbitMQLogsInOverTLS(t *testing.T) {
	server, pem := servertest.Need(t, "rabbitmq").BehindTLS()
	for last, want := range map[string]string{"rabbitmq.password=guest": "", "rabbitmq.password=wrong": "username or password", "rabbitmq.vhost=none": "vhost"} {
		conn, _, err := connect.ReadRabbitMQ(scope(t, "rabbitmq.host="+server.Host, "rabbitmq.port="+server.Port,
			"rabbitmq.username=guest", "rabbitmq.password=guest", "rabbitmq.tls.ca="+pem, "rabbitmq.tls.cert="+pem, last)).Dial(t.Context())
		if wantError(t, err, want); err == nil {
			conn.Close()
		}
	}
}
