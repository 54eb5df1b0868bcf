package sink_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/sink"
)

func toRedis(server servertest.Server, target string) []string {
	return []string{"sink.class=storm.applications.sink.RedisSink", "redis.server.host=" + server.Host, "redis.server.port=" + server.Port, "redis.sink." + target}
}

func list(server servertest.Server, key string) []string {
	items := lines(server.Client("", "--raw", "lrange", key, "0", "-1"))
	slices.Reverse(items)
	return items
}

func TestRedisList(t *testing.T) {
	t.Parallel()
	server, key := servertest.Need(t, "redis"), servertest.Unique()+" with blanks"
	defer server.Client("", "del", key)
	wordCount(t, books, toRedis(server, "queue="+key)...).Want(0)
	same(t, list(server, key), inFile(t, books))
	wordCount(t, books, toRedis(server, "stream="+key)...).Want(1, "WRONGTYPE")
}

func TestRedisStream(t *testing.T) {
	t.Parallel()
	server, key := servertest.Need(t, "redis"), servertest.Unique()
	defer server.Client("", "del", key)
	generated(t, 500, set(toRedis(server, "stream="+key)...)...)
	var got []string
	for entry := range slices.Chunk(lines(server.Client("", "--raw", "xrange", key, "-", "+")), 3) {
		got = append(got, strings.TrimPrefix(entry[1]+"="+entry[2], "line="))
	}
	same(t, got, lines(generated(t, 500).Stdout))
}

func TestRedisChannel(t *testing.T) {
	t.Parallel()
	server, channel := servertest.Need(t, "redis"), servertest.Unique()
	want := inFile(t, books)
	if unheard := tally(wordCount(t, books, toRedis(server, "channel="+channel)...).Want(0).Result(), sink.Unheard.Name); unheard != int64(len(want)) {
		t.Errorf("with no subscriber, %d results are counted as unheard, want %d", unheard, len(want))
	}
	client := redis.NewClient(&redis.Options{Addr: server.Address})
	defer client.Close()
	subscription := client.Subscribe(t.Context(), channel)
	if _, err := subscription.Receive(t.Context()); err != nil {
		t.Fatal(err)
	}
	if result := wordCount(t, books, toRedis(server, "channel="+channel)...).Want(0).Result(); len(result.Tallies) > 0 {
		t.Fatalf("with a subscriber, the tallies are %+v", result.Tallies)
	}
	var got []string
	for range want {
		message, err := subscription.ReceiveMessage(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, message.Payload)
	}
	same(t, got, want)
}

func TestRedisCrashLosesNothing(t *testing.T) {
	t.Parallel()
	server, key := servertest.Own(t, "redis"), servertest.Unique()
	run := start(t, toRedis(server, "queue="+key)...)
	outage(t, func() int { return len(list(server, key)) }, func() { server.Do("kill") }, func() { server.Do("start") }, run)
	run.lostNothing(func() []string { return list(server, key) })
}
