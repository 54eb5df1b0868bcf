package flink_test

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

var mischief = config.Choice("mischief", []string{"none", "print", "panic", "crash"}, "what the bolt does")

// The application unruly is a user's own. Its results are the process IDs of its workers and their JVMs.
func init() {
	type processes struct{ Worker, JVM int }
	topology.Register(topology.App{Name: "unruly", Prefix: "un", Settings: []config.Declared{mischief}, Wire: func(t *topology.Topology) {
		does := mischief.Get(t.Config)
		lines := spout.From[record.Text](t, spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"})
		byText := topology.By("text", func(line *record.Text) string { return line.Text })
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "imp", Threads: "imp"},
			topology.Fields(lines, byText, func(_ *record.Text, _ *bool, out *topology.Out[processes]) {
				switch does {
				case "print":
					fmt.Println("a stray print")
				case "panic":
					panic("the imp gave up")
				case "crash":
					go panic("the imp's helper gave up")
					time.Sleep(time.Minute)
				}
				out.Emit(processes{os.Getpid(), os.Getppid()})
			})))
	}})
}

// local returns the arguments of a run on the in-process cluster, in a JVM that starts quickly.
func local(t *testing.T, app string, flags ...string) []string {
	servertest.NeedJava(t, "FLINK_HOME")
	return append([]string{app, "local", "--engine", "flink", "--set", "jvm.options=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}, flags...)
}

// testCluster is the cluster of bin/services, and the name of a test's job on it.
type testCluster struct {
	servertest.Server
	job string
}

func needCluster(t *testing.T) testCluster {
	return testCluster{Server: servertest.Need(t, "flink"), job: servertest.Unique()}
}

func (c testCluster) with(args ...string) []string {
	return append(args, "--engine", "flink", "--cluster", c.Address, "--topology-name", c.job)
}

func (c testCluster) awaitEnd(t *testing.T) {
	t.Helper()
	clitest.Eventually(t, "the job's end", func() bool { return clitest.Run(t, c.with("status")...).Status == 1 })
}

func awaitExit(t *testing.T, pid int) {
	t.Helper()
	clitest.Eventually(t, fmt.Sprint("the end of process ", pid), func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

// endless are the flags of a run of unruly that prints its results until it is ended.
var endless = []string{"--rate", "20", "--set", "un.sink.class=ConsoleSink", "--set", "un.sink.formatter=JsonFormatter"}

// running is such a run, once it has given a result.
type running struct {
	*exec.Cmd
	worker, jvm int
	stdout      io.Reader
	stderr      strings.Builder
}

func start(t *testing.T, args []string) *running {
	t.Helper()
	r := &running{Cmd: clitest.Command(t, append(args, endless...)...)}
	r.Stderr = &r.stderr
	pipe, err := r.StdoutPipe()
	if err == nil {
		err = r.Start()
	}
	if r.stdout = bufio.NewReader(pipe); err == nil {
		_, err = fmt.Fscanf(r.stdout, `{"Worker":%d,"JVM":%d}`, &r.worker, &r.jvm)
	}
	if err != nil {
		t.Fatal(err, r.Wait(), &r.stderr)
	}
	return r
}

func (r *running) want(t *testing.T, status int, text string) {
	t.Helper()
	out, _ := io.ReadAll(r.stdout)
	_ = r.Wait()
	if said := string(out) + r.stderr.String(); r.ProcessState.ExitCode() != status || !strings.Contains(said, text) {
		t.Fatalf("%v, want status %d and %q\n%s", r.ProcessState, status, text, said[max(len(said)-3000, 0):])
	}
	awaitExit(t, r.worker)
}

func signal(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

func TestLocalRunReadsStandardInputAndTheEnvironment(t *testing.T) {
	text, err := os.ReadFile("../../data/books.dat")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	cmd := clitest.Command(t, local(t, "wc", "--input", "-", "--parallelism", "2", "--json", "--set", "wc.counter.threads=3",
		"--set", "flink.execution.buffer-timeout.interval=5 ms", "--set", "flink.s3.secret-key=hunter2", "--set", "wc.sink.threads=1")...)
	cmd.Dir, cmd.Stdin, cmd.Env = folder, strings.NewReader(string(text)), append(cmd.Env, "MILLRACE_WC_SINK_PATH=counts")
	outcome := clitest.Finish(t, cmd).Want(0)
	embedded := clitest.Run(t, "wc", "local", "--input", "../../data/books.dat", "--set", "wc.sink.path="+filepath.Join(folder, "want")).Want(0)
	if got, want := clitest.Lines(t, filepath.Join(folder, "counts")), clitest.Lines(t, filepath.Join(folder, "want")); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%d results differ from the embedded engine's %d\n%s", len(got), len(want), embedded.Stdout)
	}
	result := outcome.Result()
	if c := result.Cluster; c.Version == "" || c.JVMs.Count != 1 || c.Workers.Count != 7 || c.Workers.CPUSeconds <= 0 || result.Latency == nil {
		t.Errorf("the result has %+v and %+v", c, result.Latency)
	}
	if result.Settings["flink.execution.buffer-timeout.interval"] != "5 ms" || strings.Contains(outcome.Stdout+outcome.Stderr, "hunter2") {
		t.Errorf("the result's settings are %v", result.Settings)
	}
}

func TestLocalClusterListensOnLoopbackAndDiesWithItsSubmitter(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	r := start(t, local(t, "unruly"))
	for _, pid := range []int{r.jvm, r.Process.Pid} {
		clitest.ListensOnLoopback(t, pid)
	}
	signal(t, r.Process.Pid, syscall.SIGKILL)
	r.want(t, -1, "")
	awaitExit(t, r.jvm)
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*", "*.jar")); len(left) > 0 {
		t.Errorf("the run left %v", left)
	}
}

func TestLocalFaultsAreNamed(t *testing.T) {
	clitest.Run(t, local(t, "unruly", "--set", "un.mischief=crash")...).Want(1, "panic: the imp's helper gave up")
	clitest.Run(t, local(t, "wc", "--set", "flink.execution.buffer-timeout.interval=soon")...).Want(1, "execution.buffer-timeout.interval")
}

func TestWhatIsRefusedBeforeAnythingStarts(t *testing.T) {
	for flags, want := range map[string]string{
		"wc remote --engine go":                                                 "runs in this process alone",
		"wc local --engine flink --cluster localhost:1":                         "want remote",
		"wc local --engine flink --detach":                                      "want remote",
		"wc local --engine flink --native":                                      "want pass-through",
		"pt local --engine flink --native --verify":                             "want no --verify",
		"wc remote --engine flink --topology-name ../x":                         "letters, digits",
		"wc local --engine flink --set flink.restart-strategy.type=exponential": "lost its state",
		"kill --engine flink":                                                   "wants a job's name",
		"status --engine go":                                                    "has clusters",
	} {
		clitest.Run(t, strings.Fields(flags)...).Want(2, want)
	}
	down := "127.0.0.1:" + servertest.FreePort(t)
	clitest.Run(t, "wc", "remote", "--engine", "flink", "--cluster", down).Want(1, "no Flink cluster answers at "+down)
	clitest.Run(t, "wc", "local", "--engine", "flink", "--set", "wc.sink.path=/dev/stdout").Want(1, "ConsoleSink")
	cmd := clitest.Command(t, "wc", "local", "--engine", "flink")
	cmd.Env = append(cmd.Env, "PATH=", "JAVA_HOME=")
	clitest.Finish(t, cmd).Want(1, "needs a JDK", "openjdk-17-jdk")
}

// Between them these have timers, several spouts and streams, a broadcast, and a model that must travel.
func TestRemoteRunsGiveTheEmbeddedDigests(t *testing.T) {
	c := needCluster(t)
	model := clitest.File(t, "words.txt", "the\t2\nof\t-3\n")
	for _, flags := range [][]string{
		{"trending-topics", "--input", "../../data/tweets.json"},
		{"sentiment-analysis", "--input", "../../data/tweets.json", "--set", "sa.classifier.basic.path=" + model},
		{"bargain-index", "--records", "3000", "--set", "topology.fuse=none", "--set", "topology.batch_size=7"},
		{"voipstream", "--records", "3000", "--set", "vs.spout.threads=2"},
	} {
		app, flags := flags[0], append(flags[1:], "--parallelism", "2")
		got := clitest.Run(t, c.with(append([]string{app, "remote", "--verify", "--json"}, flags...)...)...).Want(0, `"verified":true`).Result()
		if want := clitest.Digests(clitest.Verified(t, app, flags...)); !maps.Equal(clitest.Digests(got), want) || got.Cluster.JVMs.Count != 2 {
			t.Errorf("%s: %v in %d JVMs, want %v in 2", app, got.Sinks, got.Cluster.JVMs.Count, want)
		}
	}
}

func TestRemoteJobLooksNative(t *testing.T) {
	c := needCluster(t)
	result := clitest.Run(t, c.with("pt", "remote", "--native", "--records", "100000", "--parallelism", "2", "--json")...).Want(0).Result()
	if result.Records != 100000 || result.Sinks["sink"].Count != 100000 || !result.Cluster.Native {
		t.Errorf("the native control moved %d records to %v", result.Records, result.Sinks)
	}
	before, _, _ := strings.Cut(c.Client("", "jobs/overview"), `","name":"`+c.job)
	page := c.Client("", "jobs/"+before[strings.LastIndexByte(before, '"')+1:])
	// The sink's two tasks also get a marker after each of two rounds.
	for _, want := range []string{`"name":"Source: spout"`, `"name":"sink"`, `"read-records":100004`} {
		if !strings.Contains(page, want) {
			t.Errorf("Flink's page lacks %s\n%s", want, page)
		}
	}
}

func TestRemoteFaultsAreNamed(t *testing.T) {
	c, results := needCluster(t), filepath.Join(t.TempDir(), "results")
	run := func(flags ...string) clitest.Outcome {
		return clitest.Run(t, c.with(append([]string{"unruly", "remote", "--records", "10"}, flags...)...)...)
	}
	run("--set", "un.mischief=print").Want(0, "10 records")
	run("--set", "un.mischief=panic").Want(1, "imp: panic: the imp gave up", "flink_test.go")
	run("--parallelism", "9").Want(1, "needs 9 slots")
	run("--worker", clitest.File(t, "worker", "\x7fELF\x00 of another kind\n")).Want(1, "--worker")
	run("--input", "/no/such/file", "--set", "un.sink.path="+results).Want(1, "/no/such/file")
	if _, err := os.Stat(results); err == nil {
		t.Error("a run without its input made an output file")
	}
}

func TestEveryEndOfARemoteRunEndsTheJobAndItsWorkers(t *testing.T) {
	c := needCluster(t)
	r := start(t, c.with("unruly", "remote"))
	signal(t, r.Process.Pid, syscall.SIGINT)
	r.want(t, 0, "unruly on flink")
	c.awaitEnd(t)

	r = start(t, c.with("unruly", "remote"))
	signal(t, r.worker, syscall.SIGKILL)
	r.want(t, 1, "task 0 of imp + sink ended with status 137")
	c.awaitEnd(t)

	r = start(t, c.with("unruly", "remote"))
	signal(t, r.Process.Pid, syscall.SIGKILL)
	r.want(t, -1, "")
	c.awaitEnd(t)
}

func TestDetachStatusAndKill(t *testing.T) {
	c := needCluster(t)
	said := clitest.Run(t, c.with("wc", "remote", "--rate", "10", "--detach")...).Want(0, "submitted "+c.job).Stdout
	_, log, _ := strings.Cut(said, "  log")
	log = strings.TrimSpace(log)
	defer os.RemoveAll(filepath.Dir(log))
	clitest.Run(t, c.with("status")...).Want(0, c.job)
	clitest.Run(t, c.with("wc", "remote", "--detach")...).Want(1, "is running on the cluster already")
	clitest.Run(t, c.with("kill")...).Want(0, "killed "+c.job)
	clitest.Eventually(t, "the submitter's last words", func() bool {
		text, _ := os.ReadFile(log)
		return strings.Contains(string(text), "killed")
	})
	clitest.Run(t, c.with("kill")...).Want(1, "no job called")
}
