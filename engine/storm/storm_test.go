package storm_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) {
	register("panics", func(*record.Text, *topology.Out[record.Text]) { panic("out of grain") })
	register("crashes", func(*record.Text, *topology.Out[record.Text]) {
		fmt.Println("the wheel has come off")
		os.Exit(3)
	})
	clitest.Main(m, cli.Main)
}

// register adds an application of one bolt.
func register(name string, handle func(*record.Text, *topology.Out[record.Text])) {
	topology.Register(topology.App{Name: name, Prefix: name, Wire: func(t *topology.Topology) {
		lines := spout.From[record.Text](t, spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "middle", Threads: "middle"}, topology.Shuffle(lines, handle)))
	}})
}

func words(line string) []string { return strings.Fields(line) }

// sameAsEmbedded runs a job where the words say, and wants the digests of the embedded engine.
func sameAsEmbedded(t *testing.T, app, load, where string) bench.Result {
	t.Helper()
	want := clitest.Digests(clitest.Verified(t, app, words(load)...))
	outcome := clitest.Run(t, words(app+" "+where+" --verify --json "+load)...).Want(0, `"verified":true`)
	result := outcome.Result()
	if got := clitest.Digests(result); len(got) == 0 || !maps.Equal(got, want) {
		t.Errorf("the digests are %v, want %v", got, want)
	}
	if result.Engine != "storm" || result.Cluster.Version == "" || strings.Contains(outcome.Stderr, ".java:") {
		t.Errorf("want a result from Storm with its version, and no word from javac:\n%s%s", outcome.Stdout, outcome.Stderr)
	}
	return result
}

func TestLocalRunsGiveTheEmbeddedEnginesResults(t *testing.T) {
	servertest.NeedJava(t, "STORM_HOME")
	for app, flags := range map[string]string{
		// Queues this short are full all the time.
		"word-count":      "--parallelism 3 --set topology.executor.receive.buffer.size=64",
		"spike-detection": "--parallelism 2 --set topology.producer.batch.size=1 --set topology.workers=2",
		"fraud-detection": "--set topology.batch_size=7",
		"trending-topics": "--parallelism 2 --set topology.fuse=none",
	} {
		t.Run(app, func(t *testing.T) {
			t.Parallel()
			result := sameAsEmbedded(t, app, "--records 5000", "local --engine storm "+flags)
			if result.Cluster.JVMs.Count != 1 || result.Settings["topology.workers"] != "1" {
				t.Errorf("want one worker, got %+v and %v", result.Cluster, result.Settings)
			}
		})
	}
}

func TestTheNativeControlCountsWhatArrives(t *testing.T) {
	servertest.NeedJava(t, "STORM_HOME")
	t.Parallel()
	result := clitest.Run(t, words("pass-through local --engine storm --native --records 200000 --parallelism 2 --json --set topology.debug=False")...).Want(0).Result()
	if !result.Cluster.Native || result.Records != 200000 || result.Sinks["sink"].Count != 200000 || result.Settings["topology.debug"] != "False" {
		t.Errorf("got %+v", result)
	}
}

func TestAPanicReachesTheUser(t *testing.T) {
	servertest.NeedJava(t, "STORM_HOME")
	t.Parallel()
	clitest.Run(t, words("panics local --engine storm --records 10")...).Want(1, "middle: panic: out of grain")
}

func TestStormJudgesItsOwnSettings(t *testing.T) {
	servertest.NeedJava(t, "STORM_HOME")
	t.Parallel()
	clitest.Run(t, words("wc local --engine storm --records 1 --set topology.wokers=2")...).Want(1, "topology.wokers is not a setting")
	old := clitest.File(t, "old.properties", "topology.receiver.buffer.size=8\ntopology.debug=7\n")
	clitest.Run(t, words("wc local --engine storm --records 1 --config "+old)...).Want(1, "Storm refuses topology.debug")
}

func TestSettingsThatWouldStallOrMisleadAreRefused(t *testing.T) {
	for flags, want := range map[string]string{
		"--set topology.workers=2 --set topology.producer.batch.size=2":              `topology.producer.batch.size is "2", want 1 with several workers`,
		"--set topology.transfer.buffer.size=8 --set topology.transfer.batch.size=5": "want 4 at most, half of topology.transfer.buffer.size",
		"--set topology.workers=0":              `topology.workers is "0", want a whole number`,
		"--set Topology.Acker.Executors=1":      `Topology.Acker.Executors is "1", want 0`,
		"--set topology.max.task.parallelism=1": "use --parallelism",
		"--set topology.name=mine":              "use --topology-name",
	} {
		clitest.Run(t, words("wc local --engine storm --records 1 "+flags)...).Want(2, want)
	}
}

func TestAClusterThatCannotBeFoundIsNamed(t *testing.T) {
	port, other := servertest.FreePort(t), servertest.FreePort(t)
	down := "Nimbus at 127.0.0.1:" + port + " cannot be reached"
	for _, c := range []struct{ yaml, args, want string }{
		{"", "wc remote", "there is no --cluster, and no storm.yaml"},
		{"", "wc remote --cluster 127.0.0.1:" + port, down},
		{"", "kill wc --cluster 127.0.0.1:" + port, down},
		{"", "status --cluster thrift://127.0.0.1:" + port, "want the HOST or HOST:PORT"},
		{"", "status --cluster 127.0.0.1:70000", "want the HOST or HOST:PORT"},
		{"", `status --cluster a"],b=c:` + port, "want the HOST or HOST:PORT"},
		{"\ufeffnimbus.seeds:\r\n  - \"127.0.0.1\"\r\nnimbus.thrift.port: " + port + "\r\n", "status", down},
		{"nimbus.thrift.port: " + port, "status --cluster 127.0.0.1", down},
		{"nimbus.thrift.port: " + other, "status --cluster 127.0.0.1:" + port, down},
		{"nimbus.thrift.port: " + other + "\nnimbus.seeds: [127.0.0.1]\nnimbus.thrift.port: " + port, "status", down},
		{"nimbus.seeds: [127.0.0.1", "status", "storm.yaml: yaml:"},
	} {
		cmd, folder := clitest.Command(t, words(c.args)...), t.TempDir()
		if c.yaml != "" {
			folder = filepath.Dir(clitest.File(t, "storm.yaml", c.yaml))
		}
		cmd.Env = append(cmd.Env, "HOME="+folder, "STORM_CONF_DIR="+folder, "STORM_HOME=")
		clitest.Finish(t, cmd).Want(1, c.want)
	}
}

// The pause makes sure that the worker holds tuples when it dies.
func TestALocalRunReplaysWhatAKilledWorkerLost(t *testing.T) {
	servertest.NeedJava(t, "STORM_HOME")
	const run = "tracking local --engine storm --json --rate 500 --runtime 3 --guarantee at-least-once --fault pause@1+60 --fault kill@2 --set topology.message.timeout.secs=3"
	clitest.Run(t, words(run+" --set topology.enable.message.timeouts=false")...).Want(2, "never replayed")
	result := clitest.Background(t, words(run)...).Wait().Want(0).Result()
	if damage := result.Faults.Damage; damage.Expected != 1500 || damage.Missing > 0 || result.Recovery.Restarts != 1 {
		t.Errorf("%+v, after %+v", damage, result.Recovery)
	}
}
