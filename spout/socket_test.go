package spout_test

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/internal/servertest"
)

func dial(t *testing.T, port string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func say(t *testing.T, to io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(to, text)
	check(t, err)
}

func TestSocketSpoutReadsOneClientUntilItCloses(t *testing.T) {
	t.Parallel()
	port, began := servertest.FreePort(t), time.Now().UnixMilli()
	e := startEcho(t, "spout.class=SocketSpout", "spout.socket.port="+port)
	conn := dial(t, port)
	say(t, conn, "\ufeffa,b\r\n\nbad 1\nha")
	e.untilResults(2)
	if second, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
		second.Close()
		t.Error("a second client was let in")
	}
	say(t, conn, "lf\nlast")
	conn.Close()
	equal(t, "rejected", e.Wait().Want(0, ":3: it is bad").Result().Rejected, 1)
	e.want("a", "b", "half", "last")
	if at := e.results()[0].Time; at < began || at > time.Now().UnixMilli() {
		t.Errorf("the event time is %d, want that of arrival, after %d", at, began)
	}
}

func TestALogicalRateReplacesArrivalTimes(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	e := startEcho(t, "spout.class=SocketSpout", "spout.socket.port="+port, "spout.logical_rate=4", "--records=3")
	say(t, dial(t, port), "a,b\nc\nd\ne\n")
	equal(t, "left out", tally(e.Wait().Want(0).Result(), "left out when the run ended"), 2)
	equal(t, "the third", e.results()[2], echoed{"c", 500})
}

func TestSocketSpoutCanTakeClientAfterClient(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	e := startEcho(t, "spout.class=SocketSpout", "spout.socket.port="+port, "spout.socket.reconnect=true", "spout.charset=ISO-8859-1")
	first := dial(t, port)
	say(t, first, "caf\xe9\n")
	first.Close()
	say(t, dial(t, port), "two\n")
	e.untilResults(2)
	equal(t, "gaps", tally(e.Interrupt().Want(0).Result(), "gaps"), 1)
	e.want("café", "two")
}

func TestALiveRunWithNoReadableLineFails(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	e := startEcho(t, "spout.class=SocketSpout", "spout.socket.port="+port)
	conn := dial(t, port)
	say(t, conn, strings.Repeat("bad 1\n", 5000))
	conn.Close()
	equal(t, "rejected", e.Wait().Want(1, "no line that could be read").Result().Rejected, 5000)
}

func TestSocketSourceReconnectsAfterABreakAndEndsAtAClose(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	check(t, err)
	defer listener.Close()
	e := startEcho(t, "source.class=SocketSource", "source.socket.port="+port, "source.socket.queue_size=10")
	for i, text := range []string{"one\n", "two\n"} {
		conn, err := listener.Accept()
		check(t, err)
		say(t, conn, text)
		if e.untilResults(i + 1); i == 0 {
			check(t, conn.(*net.TCPConn).SetLinger(0)) // a reset
		}
		conn.Close()
	}
	result := e.Wait().Want(0).Result()
	equal(t, "reconnects", tally(result, "reconnects"), 1)
	equal(t, "gaps", tally(result, "gaps"), 1)
	e.want("one", "two")
}

func TestAServerThatStaysDownIsReported(t *testing.T) {
	t.Parallel()
	for patience, want := range map[string]struct {
		status int
		text   string
	}{"0.1": {1, "still failing after"}, "100": {0, "still down at the end"}} {
		port := servertest.FreePort(t)
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		check(t, err)
		e := startEcho(t, "spout.class=SocketSource", "spout.socket.port="+port, "spout.socket.reconnect=true", "retry.timeout_sec="+patience, "--runtime=3")
		listener.Close()
		e.Wait().Want(want.status, want.text)
	}
}
