package apps_test

import (
	"bufio"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func tracking(settings ...string) []string {
	args := []string{"tracking", "local", "--json", "--engine", *engine}
	for _, setting := range settings {
		args = append(args, "--set", "tr."+setting)
	}
	return args
}

func bySockets(out, back string, settings ...string) []string {
	return tracking(append(settings, "out.sink.class=SocketSink", "out.sink.socket.connect=true", "out.sink.socket.port="+out,
		"back.spout.class=SocketSpout", "back.spout.socket.port="+back)...)
}

func wantAudit(t *testing.T, r bench.Result, sent, lost, repeated, outOfOrder int64) {
	t.Helper()
	if want := map[string]int64{"sent": sent, "received": sent - lost, "lost": lost, "repeated": repeated, "out_of_order": outOfOrder}; !maps.Equal(r.Audit, want) {
		t.Errorf("the audit is %v, want %v", r.Audit, want)
	}
}

func TestTrackingNeedsNoServer(t *testing.T) {
	t.Parallel()
	wantAudit(t, clitest.Run(t, tracking("generator.count=5000", "spout.threads=3", "track.threads=2")...).Want(0).Result(), 5000, 0, 0, 0)
	// Far more than the buffers on the way hold, so sending must give way to reading.
	port := servertest.FreePort(t)
	wantAudit(t, clitest.Run(t, bySockets(port, port, "generator.count=60000", "generator.bytes=500", "out.sink.formatter=JsonFormatter")...).Want(0).Result(), 60000, 0, 0, 0)
	clitest.Run(t, tracking("out.sink.class=SocketSink")...).Want(2, "needs tr.back.spout.class too")
}

func TestTrackingCountsWhatARelayDoesWrong(t *testing.T) {
	t.Parallel()
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer relay.Close()
	back := servertest.FreePort(t)
	run := clitest.Background(t, bySockets(fmt.Sprint(relay.Addr().(*net.TCPAddr).Port), back, "generator.count=100", "wait_sec=3")...)
	in, err := relay.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var lines []string
	for reader := bufio.NewScanner(in); len(lines) < 100 && reader.Scan(); {
		lines = append(lines, reader.Text())
	}
	out, err := net.Dial("tcp", "127.0.0.1:"+back)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	// 10 to 12 are lost, and so is 99, for which another run's does not stand in. 20 and 21 are overtaken, and 0 to 4 come twice.
	relayed := slices.Concat(lines[:10], lines[13:20], lines[22:99], lines[20:22], lines[:5], []string{"track:1:0:99:x", "noise", ""})
	if _, err := out.Write([]byte(strings.Join(relayed, "\n"))); err != nil {
		t.Fatal(err)
	}
	wantAudit(t, run.Wait().Want(0, "messages of other runs", "want track:RUN").Result(), 100, 4, 5, 2)
}

func TestTrackingThroughKafkaLosesNothingToARestart(t *testing.T) {
	t.Parallel()
	const count = 40_000
	server, topic, receipts := servertest.Own(t, "kafka"), servertest.Unique(), filepath.Join(t.TempDir(), "receipts")
	server.Client("", "topics", "--create", "--topic", topic, "--partitions", "2")
	run := clitest.Background(t, append(tracking(
		fmt.Sprint("generator.count=", count), "wait_sec=100", "kafka.brokers="+server.Address, "sink.path="+receipts,
		"out.sink.class=KafkaSink", "kafka.sink.topic="+topic, "back.spout.class=KafkaSpout", "kafka.spout.topic="+topic,
	), "--rate", "10000")...)
	run.Until("the first messages are back", func() bool {
		files, _ := filepath.Glob(receipts + "*")
		return slices.ContainsFunc(files, func(file string) bool { info, err := os.Stat(file); return err == nil && info.Size() > 0 })
	})
	server.Do("kill")
	server.Do("start")
	r := run.Wait().Want(0, connect.Reconnects.Name).Result()
	wantAudit(t, r, count, 0, r.Audit["repeated"], r.Audit["out_of_order"])
	if distinct := slices.Compact(slices.Sorted(slices.Values(clitest.Lines(t, receipts+"*")))); len(distinct) != count {
		t.Errorf("the sink has %d different receipts, want %d", len(distinct), count)
	}
	t.Log(r.Audit, r.Tallies)
}
