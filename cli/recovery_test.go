package cli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

// suspended is a word count that was stopped half way, with two checkpoints in its folder.
type suspended struct {
	t                  *testing.T
	dir, input, output string
	flags              []string
}

func suspend(t *testing.T, flags ...string) suspended {
	t.Parallel()
	s := suspended{t: t, dir: t.TempDir(), input: clitest.File(t, "in", strings.Repeat("oats é barley\n\xff\n", 500)), output: filepath.Join(t.TempDir(), "out")}
	s.flags = append([]string{"wc", "local", "--json", "--input", s.input, "--checkpoint", s.dir, "--set", "wc.sink.path=" + s.output}, flags...)
	for range 2 {
		s.run("--rate", "100", "--runtime", "0.1").Want(0, `"suspended":true`)
	}
	return s
}

func (s suspended) run(flags ...string) clitest.Outcome {
	s.t.Helper()
	return clitest.Run(s.t, append(s.flags, flags...)...)
}

// contents returns the checkpoints and the output, by path.
func (s suspended) contents() map[string]string {
	files, _ := filepath.Glob(filepath.Join(s.dir, "*"))
	contents := map[string]string{}
	for _, file := range append(files, s.output) {
		text, _ := os.ReadFile(file)
		contents[file] = string(text)
	}
	return contents
}

func (s suspended) checkpoints() []string {
	files, _ := filepath.Glob(filepath.Join(s.dir, "checkpoint-*"))
	return files
}

func (s suspended) wantWhole(flags ...string) {
	s.t.Helper()
	whole := filepath.Join(s.t.TempDir(), "whole")
	clitest.Run(s.t, append([]string{"wc", "local", "--input", s.input, "--set", "wc.sink.path=" + whole}, flags...)...).Want(0)
	if want, _ := os.ReadFile(whole); len(want) == 0 || s.contents()[s.output] != string(want) {
		s.t.Errorf("the file has %d bytes, and differs from the %d of an unbroken run", len(s.contents()[s.output]), len(want))
	}
}

func TestAStoppedRunGoesOnAndCountsEachLineOnce(t *testing.T) {
	s := suspend(t, "--verify", "--set", "wc.sink.encoding=UTF-16")
	for range 2 { // the second finds nothing left to do
		result := s.run("--set", "topology.batch_size=7").Want(0, `"verified":true`).Result()
		if result.Records != 1000 || result.Recovery.ResumedAt == 0 || result.Guarantee != "exactly-once" || result.Tallies[0].Count != 500 {
			t.Errorf("%d records under %s, %+v, %+v", result.Records, result.Guarantee, result.Recovery, result.Tallies)
		}
		if timed := result.Throughput * result.Seconds; timed > float64(1001-result.Recovery.ResumedAt) {
			t.Errorf("the throughput counts %.0f records, and so those of earlier runs", timed)
		}
		s.wantWhole("--set", "wc.sink.encoding=UTF-16")
	}
}

func TestADamagedCheckpointIsNamedAndTheOneBeforeItUsed(t *testing.T) {
	s := suspend(t)
	last := s.checkpoints()[1]
	if err := os.Truncate(last, 100); err != nil {
		t.Fatal(err)
	}
	s.run().Want(0, last+" is torn or damaged")
	s.wantWhole()

	for _, file := range s.checkpoints() {
		text := []byte(s.contents()[file])
		text[len(text)/2] ^= 1
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s.run().Want(2, "no checkpoint before it is left")
	s.wantWhole()
}

func TestAnotherRunsCheckpointIsRefusedAndLeftUntouched(t *testing.T) {
	s := suspend(t)
	before := s.contents()
	clitest.Run(t, "pt", "local", "--checkpoint", s.dir).Want(2, "it is of word-count, not of pass-through")
	for flags, want := range map[string]string{
		"--set wc.splitter.mode=ascii": `wc.splitter.mode at "unicode", which is now "ascii"`,
		"--set wc.sink.class=NullSink": "wc.sink.class",
		"--parallelism 2":              "want the same threads",
		"--records 5":                  "--records",
		"--verify":                     "taken without --verify",
		"--guarantee none":             "needs a guarantee",
	} {
		s.run(strings.Fields(flags)...).Want(2, want)
	}
	if err := os.WriteFile(s.input, []byte(strings.Repeat("oats é barlez\n\xff\n", 500)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.run().Want(2, "other contents in")
	if !maps.Equal(s.contents(), before) {
		t.Error("a refused run changed the checkpoints or the output")
	}
}

func TestAResumedRunNoticesThatItsOutputHasGone(t *testing.T) {
	s := suspend(t)
	if err := os.Remove(s.output); err != nil {
		t.Fatal(err)
	}
	s.run().Want(1, "results are missing from it")
}

func TestAResumedRunLeavesAnothersOutputAlone(t *testing.T) {
	s := suspend(t)
	other := strings.Repeat("what another run wrote\n", 1000)
	if err := os.WriteFile(s.output, []byte(other), 0o600); err != nil {
		t.Fatal(err)
	}
	if s.run().Want(1, "something else has written it"); s.contents()[s.output] != other {
		t.Error("the file has changed")
	}
}

func TestAResumedAuditSaysWhatItCovers(t *testing.T) {
	t.Parallel()
	flags := []string{"tracking", "local", "--records", "1000", "--checkpoint", t.TempDir()}
	clitest.Run(t, append(flags, "--rate", "100", "--runtime", "0.1")...).Want(0, "stopped at a checkpoint")
	clitest.Run(t, flags...).Want(0, "the audit covers only")
}

// Unpaced, the one task is nearly always in the middle of a batch.
func TestABatchUnderWayIsNoResultAfterAPause(t *testing.T) {
	t.Parallel()
	result := clitest.Run(t, strings.Fields("sd local --json --records 2e6 --fault pause@0.01+0.5")...).Want(0).Result()
	if e := result.Faults.Faults[0]; e.FirstResult != nil && *e.FirstResult < 0.25 {
		t.Errorf("the first result came %v s into a pause of 0.5 s", *e.FirstResult)
	}
}

// A limit on the size of files stands in for a full disk: both fail a write part of the way.
func TestAFailedCheckpointLeavesThoseBeforeIt(t *testing.T) {
	s := suspend(t, "--set", "wc.sink.class=NullSink")
	before := s.contents()
	cmd := clitest.Command(t, s.flags...)
	cmd.Args = append([]string{"sh", "-c", `ulimit -f 1 && exec "$@"`, "sh"}, cmd.Args...)
	cmd.Path, _ = exec.LookPath("sh")
	clitest.Finish(t, cmd).Want(0, "a checkpoint failed", `"failed_checkpoints":1`)
	if entries, _ := os.ReadDir(s.dir); len(entries) != 2 || !maps.Equal(s.contents(), before) {
		t.Errorf("the folder has changed: %v", entries)
	}
}

func TestWhatCannotBeGivenIsRefusedWithTheReason(t *testing.T) {
	for flags, want := range map[string]string{
		"--engine storm --guarantee exactly-once":                   "it gives at-least-once",
		"--guarantee exactly-once --set wc.spout.class=SocketSpout": "reads a socket, which cannot give again",
		"--guarantee at-least-once --input -":                       "standard input",
		"--guarantee twice":                                         "exactly-once",
		"--engine flink --checkpoint x":                             "recovers by its own means",
		"--fault kill@1":                                            "--rate with --runtime",
		"--records 9 --fault kill":                                  "such as kill@10",
		"--records 9 --fault melt@1":                                "kill, pause or stall",
		"--records 9 --fault kill@soon":                             "want times in seconds",
		"--records 9 --fault stall:wordCount@1":                     `one of the components ["sink"]`,
		"--records 9 --fault pause:wordCount.1@1":                   "from 0 to 0",

		"--guarantee exactly-once --set wc.spout.class=RabbitMQSpout --set wc.rabbitmq.spout.queue=q": "may deliver a message twice",
	} {
		clitest.Run(t, strings.Fields("wc local "+flags)...).Want(2, want)
	}
}

func TestFaultsAreCounted(t *testing.T) {
	t.Parallel()
	const load = "tt local --json --rate 2000 --runtime 2 --parallelism 2 --fault kill@1 --fault pause@0.2+0.3 --fault stall@1h "
	result := clitest.Run(t, strings.Fields(load+"--verify --guarantee exactly-once --set topology.checkpoint_ms=100")...).Want(0, `"verified":true`).Result()
	faults, damage := result.Faults.Faults, result.Faults.Damage
	if damage.Expected == 0 || damage.Missing+damage.Unexpected > 0 || result.Recovery.Restarts != 1 || result.Records != 4000 {
		t.Errorf("under exactly-once: %+v, %+v", damage, result.Recovery)
	}
	if faults[0].Kind != "pause" || !faults[1].Struck || faults[2].Struck {
		t.Errorf("the faults are %+v", faults)
	}

	result = clitest.Run(t, strings.Fields(load)...).Want(0).Result()
	if lost := result.Faults.Damage; result.Faults.Ended == "" || result.Throughput > 0 || lost.Missing == 0 || lost.Expected != damage.Expected || lost.Repeated+lost.Unexpected > 0 {
		t.Errorf("with no guarantee: %+v, %+v", result.Faults, lost)
	}
}
