package spout_test

import (
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/servertest"
)

func TestRedisSpoutGetsEachMessageOnceAndShowsARestart(t *testing.T) {
	t.Parallel()
	server, name := servertest.Own(t, "redis"), servertest.Unique()
	e := startEcho(t, "spout.class=RedisSpout", "spout.threads=2", "redis.server.host="+server.Host, "redis.server.port="+server.Port,
		"redis.server.pattern="+name+".*", "redis.server.queue_size=2")
	texts, publish := numbered("m", 2000), "publish "+name+".a "
	server.Client(publish + strings.Join(texts, "\n"+publish) + "\n" + publish + "bad\n" + publish + `"two\nlines\r\n"` + "\npublish other no\n")
	e.untilResults(len(texts) + 1)

	server.Do("kill")
	server.Do("start")
	e.Until("it has subscribed again", func() bool { return server.Client("", "publish", name+".b", "after") == "1\n" })
	e.untilResults(len(texts) + 2)
	result := e.Interrupt().Want(0, name+".a:2001: it is bad").Result()
	equal(t, "reconnects", tally(result, "reconnects"), 1)
	equal(t, "gaps", tally(result, "gaps"), 1)
	e.want(append(texts, "two\nlines", "after")...)
}
