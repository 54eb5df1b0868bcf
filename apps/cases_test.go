package apps_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

var engine = flag.String("engine", "go", "the engine that runs the cases")

// A case is a folder testdata/<app>/cases/<name> with case.properties, its
// input, and the right answer: expected.jsonl, or expected.<sink>.jsonl for each sink.
func TestCases(t *testing.T) {
	cases, _ := filepath.Glob("testdata/*/cases/*")
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, folder := range cases {
		names := strings.Split(filepath.ToSlash(folder), "/")
		t.Run(names[1]+"/"+names[3], func(t *testing.T) {
			runCase(t, names[1], folder)
			if *engine == "go" {
				runCase(t, names[1], folder, "--parallelism", "3", "--set", "topology.batch_size=2")
			}
		})
	}
}

var answerName = regexp.MustCompile(`^expected(?:\.(.+?))?\.jsonl(?:\.gz)?$`)

func runCase(t *testing.T, name, folder string, flags ...string) {
	app, err := topology.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	answers, _ := filepath.Glob(filepath.Join(folder, "expected*"))
	if len(answers) == 0 {
		t.Fatal("the case has no answer")
	}
	out := t.TempDir()
	args := append([]string{name, "local", "--engine", *engine, "--config", "case.properties", "--verify"}, flags...)
	sinkOf := func(answer string) string { return answerName.FindStringSubmatch(filepath.Base(answer))[1] }
	for _, answer := range answers {
		key := strings.ReplaceAll(app.Prefix+"."+sinkOf(answer)+".sink.", "..", ".")
		args = append(args, "--set", key+"class=FileSink", "--set", key+"formatter=JsonFormatter",
			"--set", key+"path="+filepath.Join(out, sinkOf(answer)+"_%(taskid)"))
	}
	cmd := clitest.Command(t, args...)
	cmd.Dir = folder
	clitest.Finish(t, cmd).Want(0)
	for _, answer := range answers {
		testkit.SameRows(t, clitest.Lines(t, filepath.Join(out, sinkOf(answer)+"_*")), clitest.Lines(t, answer))
	}
}
