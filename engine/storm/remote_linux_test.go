package storm_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

// ownCluster returns the test cluster, whose two slots no other test takes until this one ends.
func ownCluster(t *testing.T) servertest.Server {
	t.Helper()
	servertest.NeedJava(t, "STORM_HOME")
	return servertest.Own(t, "storm")
}

// endless is a run in the background, whose processes can be told from all others by their environment.
type endless struct {
	*exec.Cmd
	name   string
	output bytes.Buffer
}

// startEndless returns once the job's sink has written something.
func startEndless(t *testing.T, where string) *endless {
	t.Helper()
	e, out := &endless{name: servertest.Unique()}, filepath.Join(t.TempDir(), "counts")
	e.Cmd = clitest.Command(t, words("word-count "+where+" --rate 100 --topology-name "+e.name+
		` --set topology.environment={"TEST_RUN":"`+e.name+`"} --set wc.sink.class=FileSink --set wc.sink.path=`+out)...)
	e.Env, e.Stdout, e.Stderr = append(e.Env, "TEST_RUN="+e.name), &e.output, &e.output
	if err := e.Start(); err != nil {
		t.Fatal(err)
	}
	clitest.Eventually(t, "the sink's first line", func() bool {
		if len(e.processes("")) == 0 {
			t.Fatalf("the run ended: %v\n%s", e.Wait(), &e.output)
		}
		info, err := os.Stat(out)
		return err == nil && info.Size() > 0
	})
	return e
}

// processes returns those of the run that have the text in their command lines.
func (e *endless) processes(text string) (ids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		environment, _ := os.ReadFile(filepath.Join(folder, "environ")) // it may have ended
		command, _ := os.ReadFile(filepath.Join(folder, "cmdline"))
		if bytes.Contains(environment, []byte("TEST_RUN="+e.name)) && bytes.Contains(command, []byte(text)) {
			id, _ := strconv.Atoi(filepath.Base(folder))
			ids = append(ids, id)
		}
	}
	return ids
}

func (e *endless) leavesNothing(t *testing.T) {
	t.Helper()
	clitest.Eventually(t, "the end of the run's processes", func() bool { return len(e.processes("")) == 0 })
}

func TestARemoteRunInTwoJVMsGivesTheEmbeddedEnginesResults(t *testing.T) {
	cluster := ownCluster(t)
	result := sameAsEmbedded(t, "trending-topics", "--input ../../data/tweets.json",
		"remote --cluster "+cluster.Address+" --parallelism 2 --set topology.workers=2")
	if result.Cluster.JVMs.Count != 2 || result.Settings["topology.producer.batch.size"] != "1" {
		t.Errorf("want two JVMs and no batches, got %+v and %v", result.Cluster, result.Settings)
	}
}

func TestARunningJobLooksNativeAndCanBeKilled(t *testing.T) {
	cluster := ownCluster(t)
	at := " --cluster " + cluster.Address
	run := startEndless(t, "remote --set topology.stats.sample.rate=1"+at)
	clitest.Eventually(t, "Nimbus's counts for both stages", func() bool {
		counts := map[string][]string{} // emitted and executed
		for line := range strings.Lines(cluster.Client("")) {
			if fields := strings.Split(strings.TrimSpace(line), "\t"); fields[0] == run.name {
				counts[fields[1]] = fields[3:]
			}
		}
		first, second := counts["spout + splitSentence"], counts["wordCount + sink"]
		return first != nil && first[0] != "0" && second != nil && second[1] != "0"
	})

	status := clitest.Command(t, "status")
	yaml := clitest.File(t, "storm.yaml", "nimbus.seeds: ["+cluster.Host+"]\nnimbus.thrift.port: "+cluster.Port)
	cache, _ := os.UserCacheDir() // the run above has used it
	status.Env = append(status.Env, "STORM_CONF_DIR="+filepath.Dir(yaml), "HOME="+t.TempDir(), "XDG_CACHE_HOME="+cache)
	clitest.Finish(t, status).Want(0, run.name, "ACTIVE")
	clitest.Run(t, words("wc remote --topology-name "+run.name+at)...).Want(1, "is running on the cluster already")
	clitest.Run(t, words("wc remote --set topology.workers=2"+at)...).Want(1, "the job needs 2 slots, and 1 of the cluster's 2 are free")

	clitest.Run(t, words("kill "+run.name+at)...).Want(0)
	if err := run.Wait(); err == nil || !strings.Contains(run.output.String(), "the job was killed") {
		t.Errorf("the submitter ended with %v:\n%s", err, &run.output)
	}
	run.leavesNothing(t)
	clitest.Run(t, words("kill "+run.name+at)...).Want(1, "no job called")
}

// With the client gone too, as when the submitter's host fails, only the tasks are left to end the topology.
func TestAJobOutlivesNoSubmitter(t *testing.T) {
	cluster := ownCluster(t)
	run := startEndless(t, "remote --cluster "+cluster.Address)
	client := run.processes("millrace.storm.Client")
	if len(client) != 1 || len(run.processes("daemon.worker.Worker")) == 0 {
		t.Fatalf("want one client and a worker among the processes %v", run.processes(""))
	}
	for _, id := range slices.Concat([]int{run.Process.Pid}, client) {
		if err := syscall.Kill(id, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
	}
	_ = run.Wait() // it was killed
	run.leavesNothing(t)
	clitest.Run(t, "status", run.name, "--cluster", cluster.Address).Want(1, "no job called")
}

func TestARefusalGivesNimbussReason(t *testing.T) {
	clitest.Run(t, words("wc remote --records 1 --set topology.component.resources.onheap.memory.mb=9999 --cluster "+ownCluster(t).Address)...).
		Want(1, "the cluster refuses the job", "TOPOLOGY_WORKER_MAX_HEAP_SIZE_MB")
}

func TestAWorkersLastWordsComeThroughNimbus(t *testing.T) {
	at := " --cluster " + ownCluster(t).Address
	clitest.Run(t, words("crashes remote --records 10"+at)...).Want(1, "ended with status 3", "the wheel has come off")
	clitest.Run(t, words("status crashes"+at)...).Want(1, "no job called")
}

// With an overflow limit, Storm drops what another worker sends to a full queue.
func TestDroppedRecordsFailTheRun(t *testing.T) {
	clitest.Run(t, words("word-count remote --records 20000 --cluster "+ownCluster(t).Address+" --set topology.workers=2"+
		" --set topology.executor.receive.buffer.size=4 --set topology.executor.overflow.limit=1")...).Want(1, "the engine delivered")
}

func TestAcksReplayWhatAKilledWorkerLost(t *testing.T) {
	metrics := t.TempDir()
	result := clitest.Run(t, words("tracking remote --json --rate 500 --runtime 6 --guarantee at-least-once --fault kill@2 --cluster "+ownCluster(t).Address+
		" --set topology.workers=2 --set topology.message.timeout.secs=5 --set tr.wait_sec=100 --set metrics.enabled=true --set metrics.output="+metrics)...).Want(0).Result()
	if damage := result.Faults.Damage; damage.Expected != 3000 || damage.Missing > 0 || result.Audit["received"] != 3000 || result.Recovery.Restarts == 0 {
		t.Errorf("%+v and %v, after %+v", damage, result.Audit, result.Recovery)
	}
	if _, err := os.Stat(filepath.Join(metrics, "complete-latency.spout.1.csv")); err != nil {
		t.Error(err)
	}
}
