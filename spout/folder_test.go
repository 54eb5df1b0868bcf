package spout_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestFolderSpoutReadsEachFileOnceAndMovesItAfterTheFlush(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	for name, text := range map[string]string{"b": "two\n", "a": "one", ".hidden": "no\n", "c.part": "no\n", "broken.gz": "no\n"} {
		write(t, in(name), text)
	}
	e := startEcho(t, "spout.class=FolderSpout", "--input="+folder, "spout.folder.settle_sec=0.05", "spout.folder.done="+in("done"))
	e.untilExists(in("done/b"))
	equal(t, "the first", e.texts()[0], "one")

	e.closeGate()
	write(t, in("a"), "three\n")
	e.untilGateReached()
	equal(t, "lines of the file that is not flushed", len(clitest.Lines(t, in("a"))), 1)
	e.openGate()
	e.untilExists(in("done/2-a"))
	equal(t, "broken files", tally(e.Interrupt().Want(0, "broken.gz").Result(), "could not be read to their end"), 1)
	e.want("one", "two", "three")
}

func TestFolderSpoutTellsOfAFileThatGrowsAfterItWasRead(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	e := startEcho(t, "spout.class=FolderSpout", "spout.path="+folder, "spout.folder.settle_sec=0")
	file, err := os.Create(filepath.Join(folder, "log"))
	check(t, err)
	defer file.Close()
	say(t, file, "one\n")
	e.untilResults(1)
	say(t, file, "late\n")
	for i, name := range []string{"two", "three"} {
		write(t, filepath.Join(folder, name), name)
		e.untilResults(2 + i)
	}
	equal(t, "changed files", tally(e.Interrupt().Want(0).Result(), "changed after"), 1)
	e.want("one", "two", "three")
}

func TestFolderSpoutNeedsItsFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	clitest.Run(t, arguments("ec", "spout.class=FolderSpout", "spout.path="+folder+"/none")...).Want(1, "no such file", "--input")
	clitest.Run(t, arguments("ec", "spout.class=FolderSpout", "spout.path="+folder, "spout.folder.done="+folder+"/.")...).Want(1, "the watched folder itself")
}
