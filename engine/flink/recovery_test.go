package flink_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

// trending-topics has timers, and with two generator tasks its ordered bolts hold tuples back.
// The second kill falls due while its worker is dead, and must wait for the next.
func TestAKilledWorkerCostsNoResultUnderExactlyOnce(t *testing.T) {
	c, dir := needCluster(t), t.TempDir()
	flags := strings.Fields("tt remote --json --rate 2000 --runtime 10 --parallelism 2 --set tt.spout.threads=2 --fault kill@4")
	result := clitest.Run(t, c.with(append(flags, "--fault", "kill@4.2", "--verify", "--guarantee", "exactly-once", "--set", "topology.checkpoint_ms=300",
		"--set", "tt.sink.path="+filepath.Join(dir, "%(taskindex)"))...)...).Want(0, `"verified":true`).Result()
	damage, lines := result.Faults.Damage, 0
	for _, task := range []string{"0", "1"} {
		text, _ := os.ReadFile(filepath.Join(dir, task))
		lines += strings.Count(string(text), "\n")
	}
	if damage.Missing+damage.Unexpected > 0 || int64(lines) != damage.Expected || result.Recovery.Restarts < 2 || result.Recovery.Checkpoints == 0 {
		t.Errorf("%+v with %d lines in the files, after %+v", damage, lines, result.Recovery)
	}
	c.awaitEnd(t)

	result = clitest.Run(t, c.with(flags...)...).Want(0).Result()
	if !strings.Contains(result.Faults.Ended, "status 137") || result.Faults.Damage.Missing == 0 {
		t.Errorf("with no guarantee: %+v, %+v", result.Faults, result.Faults.Damage)
	}
}
