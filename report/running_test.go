package report_test

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	length = &topology.Metric{Name: "line length", Unit: "bytes"}
	checks = &topology.Tally{Name: "checks made", Events: true}
)

// The application <script> has a bolt whose check fails while a file exists.
func init() {
	topology.Register(topology.App{Name: "<script>", Prefix: "sc", Wire: func(t *topology.Topology) {
		texts := spout.From[record.Text](t, spout.Spec{Parser: "StringParser", Generator: "RandomSentenceGenerator"})
		sink.To(sink.Spec{}, topology.Bolt(topology.Component{Name: "checked"}, topology.Shuffle(texts, func(in *record.Text, out *topology.Out[record.Text]) {
			var fault error
			if _, err := os.Stat(os.Getenv("ILL_WHILE")); err == nil {
				fault = errors.New("the <model> is stale")
			}
			out.SetHealth(fault)
			out.Observe(length, float64(len(in.Text)))
			out.Count(checks)
			out.Emit(*in)
		})))
	}})
}

// await asks until the answer has the status and matches, and returns it.
func await(t *testing.T, url, host string, status int, pattern string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	request.Host = host
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(answer.Body)
		if answer.Body.Close(); answer.StatusCode == status && regexp.MustCompile(pattern).Match(body) {
			return string(body)
		}
		if time.Now().After(giveUp) {
			t.Fatalf("%s gives %d, want %d and %s\n%.3000s", url, answer.StatusCode, status, pattern, body)
		}
	}
}

func TestARunIsServedAndItsHealthFollowsItsComponents(t *testing.T) {
	t.Parallel()
	ill := filepath.Join(t.TempDir(), "ill")
	var summary strings.Builder
	cmd := clitest.Command(t, "sc", "local", "--rate", "200", "--serve", ":0")
	cmd.Env, cmd.Stdout = append(cmd.Env, "ILL_WHILE="+ill), &summary
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	url := strings.TrimSpace(strings.TrimPrefix(line, "serving "))
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("it says %q, want an address on the loopback", line)
	}
	await(t, url+"/health", "localhost", 200, "^ok")
	await(t, url+"/metrics", "", 200, `(?s)millrace_latency_seconds\{.*millrace_records_done_total\{app="<script>",engine="go"\} [1-9]`)
	await(t, url+"/metrics", "", 200, `(?s)millrace_metric_sum\{[^}]*"checked"[^}]*"line length"[^}]*\} [1-9].*millrace_metric_last\{[^}]*\} [1-9]`)
	await(t, url+"/", "another.invalid", 421, "answers to localhost")
	clitest.Run(t, "sc", "local", "--serve", strings.TrimPrefix(url, "http://")).Want(1, "--serve", "in use")

	if err := os.WriteFile(ill, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	await(t, url+"/health", "", 503, "^checked: the <model> is stale\n$")
	await(t, url+"/metrics", "", 200, `millrace_healthy\{[^}]*"checked"[^}]*\} 0`)
	html := await(t, url+"/", "", 200, "<dt>now</dt>")
	matches(t, html, "<h1>&lt;script&gt; on go", "the &lt;model&gt; is stale")
	matches(t, pictures(t, html), "over time", "checked", "not verified")
	if err := os.Remove(ill); err != nil {
		t.Fatal(err)
	}
	await(t, url+"/health", "", 200, "^ok")

	if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	matches(t, summary.String(), "note: the live page was drawn")
	clitest.Run(t, "sc", "local", "--serve", "localhost").Want(2, "want [HOST:]PORT")
}

func TestABoltsOwnMetricsReachTheSummaryAndTheFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := []string{"sc", "local", "--input", clitest.File(t, "in", "a\nabcdef\nab\n"), "--set=topology.batch_size=2"}
	summary := clitest.Run(t, append(args, "--set=metrics.enabled=true", "--set=metrics.output="+dir)...).Want(0).Stdout
	matches(t, summary, `checked +line length \(bytes\) +3 +9 +1 +3 +6\n`, "checks made: 3")
	matches(t, read(t, dir, "metric.line-length.checked.2.csv"), `^t,count,sum,min,mean,max,last\n(?s:.*),3,9,1,3,6,2\n$`)
	matches(t, read(t, dir, "tally.checks-made.checked.2.csv"), `\n\d+,3,`)
	clitest.Run(t, append(args, "--json")...).Want(0, `"metrics":[{"name":"line length","unit":"bytes","count":3,"sum":9,"min":1,"max":6}]`)
}

func TestAProfileMeasuresEachBolt(t *testing.T) {
	t.Parallel()
	input, kept := clitest.File(t, "in", strings.Repeat("aaaa bbbb cccc\n", 500)), clitest.File(t, "out", "kept")
	for _, threads := range []string{"1", "3"} {
		text := clitest.Run(t, "describe", "wc", "--profile", "--input", input, "--parallelism", threads, "--set", "wc.sink.class=FileSink", "--set", "wc.sink.path="+kept).Want(0).Stdout
		// A word of four letters is five bytes, with its length.
		matches(t, text, `profile \(500 records\)`, `splitSentence +500 +1,500 +3.00 +5.00 +- +- +\d`, `wordCount +1,500 +1,500 +1.00 +6.\d\d +3 +\d+ B +\d`)
	}
	if read(t, kept) != "kept" {
		t.Error("a profile wrote to the sink")
	}
	clitest.Run(t, "describe", "wc", "--profile", "--records", "70").Want(0, "profile (70 records)")
	clitest.Run(t, "describe", "wc", "--profile", "--input", "-").Want(2, "can be read only once")
	clitest.Run(t, "describe", "wc", "--profile", "--engine", "storm").Want(2, "want no --engine storm")
	clitest.Run(t, "describe", "wc", "--records", "70").Want(2, "want --profile")
}

// The edges of trending-topics carry more tuples with more tasks, so its cells cannot share one reference answer.
func TestCompareEndsWithTheTableAndThePage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	table := clitest.Run(t, "compare", "tt", "--parallelism=1,2", "--range=3000", "--repeats=1", "--warmup=0.01", "--window=0.3",
		"--control=false", "--baseline=false", "--out", dir).Want(0).Stdout
	matches(t, table, `go \(parallelism=1\) +\d`, `go \(parallelism=2\) +\d`)
	matches(t, pictures(t, read(t, dir, "report.html")), "trending-topics: scaling", "totalRankerBolt")
}
