package examples_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/testkit"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

func TestWordCountAsAFileGivesTheApplicationsResults(t *testing.T) {
	book, err := os.ReadFile("../data/books.dat")
	if err != nil {
		t.Fatal(err)
	}
	want := testkit.Run(t, testkit.Job{App: "word-count", Input: string(book)}).Rows("")
	testkit.SameRows(t, testkit.Run(t, testkit.Job{App: "word-count.yaml", Input: string(book), Parallelism: 3}).Rows(""), want)
}

func TestBusiestPagesRanksAndRoutes(t *testing.T) {
	line := func(page, status string) string {
		return `h - - [01/Jan/1970:00:00:10 +0000] "GET ` + page + ` HTTP/1.1" ` + status + " 512\n"
	}
	o := testkit.Run(t, testkit.Job{App: "busiest-pages.yaml", Set: []string{"flow.traffic.size_sec=60"},
		Input: line("/a", "200") + line("/b", "200") + line("/b", "200") + line("/a", "404") + line("/c", "503")})
	testkit.SameRows(t, o.Rows("ranking"), []string{`{"end":60000,"rank":1,"page":"/b","count":2,"sum":1}`, `{"end":60000,"rank":2,"page":"/a","count":1,"sum":0.5}`})
	testkit.SameRows(t, o.Rows("failures"), []string{`{"ip":"h","timestamp":10000,"request":"GET /c HTTP/1.1","response":503,"byteSize":512}`})
}

func TestAFileStandsForAnApplicationInEveryCommand(t *testing.T) {
	t.Parallel()
	clitest.Run(t, "describe", "busiest-pages.yaml", "--profile", "--records", "100").Want(0, "page, start, end, count, sum, mean, min, max")
	clitest.Run(t, "generate", "word-count.yaml", "--records", "3").Want(0, clitest.Run(t, "generate", "wc", "--records", "3").Want(0).Stdout)
	out := t.TempDir()
	quick := []string{"--engines", "go", "--repeats", "1", "--warmup", "0.01", "--max-warmup", "0.01", "--window", "0.1", "--range", "1000", "--out", out}
	clitest.Run(t, append([]string{"compare", "wc", "word-count.yaml", "--set", "flow.words.mode=ascii"}, quick...)...).Want(0, "word-count\n", "word-count-file\n")
	clitest.Run(t, "report", out).Want(0)
	clitest.Run(t, "compare", "word-count.yaml", clitest.File(t, "word-count.json", `{"spouts":{"in":{}},"sinks":{"out":{}}}`)).Want(2, "both named word-count-file")
	clitest.Run(t, clitest.File(t, "bad.yaml", "spouts: {in: {}}\nsinks: {out: {from: out}}"), "local").Want(2, "bad.yaml:2: from is")
	clitest.Run(t, filepath.Join(out, "none.yaml"), "local").Want(1, "none.yaml")
}

func TestAFileReachesTheWorkersOfACluster(t *testing.T) {
	for _, engine := range []string{"flink", "storm"} {
		t.Run(engine, func(t *testing.T) {
			servertest.NeedJava(t, strings.ToUpper(engine)+"_HOME")
			cluster, flags := servertest.Own(t, engine), []string{"--input", "../data/http-server.log", "--parallelism", "2"}
			got := clitest.Run(t, append([]string{"busiest-pages.yaml", "remote", "--engine", engine, "--cluster", cluster.Address,
				"--topology-name", servertest.Unique(), "--verify", "--json"}, flags...)...).Want(0, `"verified":true`).Result()
			if want := clitest.Verified(t, "busiest-pages.yaml", flags...); !maps.Equal(clitest.Digests(got), clitest.Digests(want)) {
				t.Errorf("the sinks took %v, want %v", got.Sinks, want.Sinks)
			}
		})
	}
}

func TestRouterTakesHTTPToKafkaAndOpenSearch(t *testing.T) {
	t.Parallel()
	kafka, search := servertest.Need(t, "kafka"), servertest.Need(t, "opensearch")
	name, port := servertest.Unique(), servertest.FreePort(t)
	router := clitest.Background(t, "router.yaml", "local", "--set", "flow.requests.spout.http.port="+port,
		"--set", "flow.archive.kafka.brokers="+kafka.Address, "--set", "flow.archive.kafka.sink.topic="+name,
		"--set", "flow.errors.opensearch.url=http://"+search.Address, "--set", "flow.errors.opensearch.sink.index="+name)
	const lines = `{"service":"Shop","http":{"status":503},"message":"no stock"}
{"service":"cart","http":{"status":200}}
not JSON`
	router.Until("the router takes a request", func() bool {
		answer, err := http.Post("http://127.0.0.1:"+port, "application/x-ndjson", strings.NewReader(lines))
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	})
	router.Interrupt().Want(0, "2 records", "want a JSON object")

	var messages []string
	for line := range strings.Lines(kafka.Client("", "console-consumer", "--topic", name, "--from-beginning", "--timeout-ms", "60000", "--max-messages", "2")) {
		if line[0] == '{' {
			messages = append(messages, strings.TrimSpace(line))
		}
	}
	testkit.SameRows(t, messages, []string{
		`{"service":"shop","level":"error","status":503,"message":"no stock"}`, `{"service":"cart","level":"info","status":200,"message":""}`,
	})
	search.Client("", "/"+name+"/_refresh")
	found := search.Client("", "/"+name+"/_search")
	if strings.Count(found, `"_source"`) != 1 || !strings.Contains(found, `{"service":"shop","status":503,"message":"no stock"}`) {
		t.Errorf("OpenSearch has %s, want the one error", found)
	}
}
