package sink_test

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/sink"
)

func join(t *testing.T, port string) (conn net.Conn) {
	eventually(t, "the sink to listen", func() bool {
		conn, _ = net.Dial("tcp", "127.0.0.1:"+port)
		return conn != nil
	})
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestSocketServesEveryClientAndOutlivesOne(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	run := start(t, "sink.class=SocketSink", "sink.socket.port="+port, "sink.socket.wait_sec=60", "sink.threads=3")
	stays, leaves := join(t, port), join(t, port)
	must(io.WriteString(stays, "chatter\n"))
	eventually(t, "the second client to be served", func() bool {
		run.feed()
		_ = leaves.SetReadDeadline(time.Now().Add(time.Second))
		n, _ := leaves.Read(make([]byte, 1))
		return n > 0
	})
	leaves.Close()
	run.feed()
	result := run.finish()
	same(t, lines(string(must(io.ReadAll(stays)))), run.want)
	if tally(result, "clients that left or stalled") != 1 || tally(result, sink.Unheard.Name) != 0 {
		t.Errorf("the tallies are %+v, want one client that left", result.Tallies)
	}
}

func TestSocketWithNoClient(t *testing.T) {
	t.Parallel()
	settings := []string{"sink.class=SocketSink", "sink.socket.port=" + servertest.FreePort(t)}
	if result := wordCount(t, books, settings...).Want(0).Result(); tally(result, sink.Unheard.Name) != result.Sinks["sink"].Count {
		t.Errorf("the tallies are %+v, want all results unheard", result.Tallies)
	}
	wordCount(t, books, with(settings, "sink.socket.wait_sec=0.05")...).Want(1, "no client came")
}

func TestSocketConnectsAndConverts(t *testing.T) {
	t.Parallel()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for charset, want := range map[string]string{"US-ASCII": "na?ve ?", "ISO-8859-1": "na\xefve ?", "UTF-8": "naïve €"} {
		result := clitest.Run(t, "ek", "local", "--json", "--input", clitest.File(t, "in", "naïve €\n"), "--set", "ek.sink.class=SocketSink",
			"--set", "ek.sink.socket.connect=true", "--set", "ek.sink.socket.port="+port, "--set", "ek.sink.socket.charset="+charset).Want(0).Result()
		conn := must(listener.Accept())
		got, _, _ := strings.Cut(string(must(io.ReadAll(conn))), ",")
		conn.Close()
		if got != "select="+want || (tally(result, sink.Altered.Name) == 1) == (charset == "UTF-8") {
			t.Errorf("in %s, got %q and the tallies %+v, want %q", charset, got, result.Tallies, want)
		}
	}
}
