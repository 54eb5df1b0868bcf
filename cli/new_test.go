package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/scaffold"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	return clitest.Finish(t, cmd).Want(0).Stdout
}

// One module takes all kinds, since each build of the command is slow.
func TestANewModuleBuildsAndEveryExampleWorks(t *testing.T) {
	t.Parallel()
	dir, tries := filepath.Join(t.TempDir(), "my bench"), map[string]string{}
	for _, kind := range scaffold.Kinds {
		// A file named for this alone would be a test, and for another OS.
		_, tries[kind], _ = strings.Cut(clitest.Run(t, "new", kind, "own_plan9_test", dir).Want(0).Stdout, "go build\n")
	}
	shell(t, dir, "go vet ./parts && go test ./parts && go build -ldflags=-w && ./bench-submit --version | grep '+own$'")
	for kind, want := range map[string]string{
		"parser": "verified    yes", "generator": "verified    yes", "spout": "1,000 records", "app": "window size (readings)",
		"formatter": "|1\n", "sink": "result: word=", "bolt": "length (characters)",
	} {
		if got := shell(t, dir, tries[kind]); !strings.Contains(got, want) {
			t.Errorf("%s gives no %q:\n%s", tries[kind], want, got)
		}
	}
	if got := strings.Count(shell(t, dir, "./bench-submit list"), "  own_plan9_test "); got != len(scaffold.Kinds) {
		t.Errorf("the list has %d new parts, want %d", got, len(scaffold.Kinds))
	}
}

func TestTheCarriedSourceHasEveryPublicPackage(t *testing.T) {
	files, _ := filepath.Glob("../*/*.go")
	for _, file := range files {
		if _, err := fs.Stat(millrace.Source, file[len("../"):]); err != nil && !strings.HasSuffix(file, "_test.go") {
			t.Errorf("%v: add its folder to source.go", err)
		}
	}
}

func TestNewChecksItsNameAndReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	for words, want := range map[string]string{
		"widget,x":                        "want one of parser",
		"parser,":                         "start with a letter",
		"parser,../x":                     "start with a letter",
		"parser,9lives":                   "start with a letter",
		"parser,a--b":                     "single - or _",
		`parser,a"b`:                      "ASCII letters",
		"sink," + strings.Repeat("x", 65): "up to 64",
		"parser,sensorparser":             "taken by the parser SensorParser",
		"spout,KafkaSource":               "taken by the spout KafkaSpout",
		"app,W-C":                         "taken by the application word-count",
		"bolt,Filter":                     "taken by the bolt filter",
		"app,list":                        "taken by a command",
		"app,help":                        "taken by a command",
		"app,completion":                  "taken by a command",
	} {
		clitest.Run(t, append(strings.Split("new,"+words, ","), dir)...).Want(2, want)
	}
	for _, name := range []string{"main.go", "go.mod"} {
		mine := clitest.File(t, name, "mine")
		clitest.Run(t, "new", "sink", "Mine", filepath.Dir(mine)).Want(1, name, "nothing was written")
		clitest.Run(t, "new", "sink", "Mine", mine).Want(1, "not a directory")
		if got := shell(t, filepath.Dir(mine), "ls -A; cat "+name); got != name+"\nmine" {
			t.Errorf("the folder has become %q", got)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a refusal left %v", left)
	}

	first := clitest.Command(t, "new", "sink", "Mine")
	first.Dir = dir
	clitest.Finish(t, first).Want(0, "wrote Mine/parts/mine_sink.go")
	shell(t, dir, "echo edited > Mine/parts/mine_sink.go")
	clitest.Run(t, "new", "sink", "MineSink", filepath.Join(dir, "Mine")).Want(1, "mine_sink.go", "nothing was written")
	shell(t, dir, "grep -qx edited Mine/parts/mine_sink.go")
}

func TestTheYahooBenchmarkPassesAsAnOutsideModule(t *testing.T) {
	t.Parallel()
	shell(t, "../examples/ysb", "go vet . && go test -count=1 .")
}
