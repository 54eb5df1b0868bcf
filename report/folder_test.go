package report_test

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/metrics"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

// madeUp is a cell whose six runs lie within 5% above a rate.
type madeUp struct {
	results.Key
	rate   float64
	adjust func(*results.Run)
}

func on(app, engine string) results.Key { return results.Key{App: app, Engine: engine} }

func wrong(r *results.Run) {
	r.Result.Verified, r.Result.Mismatches = new(false), []string{"sink has another digest"}
}

func (c madeUp) run(repeat int) *results.Run {
	rate, latency := c.rate*(1+float64(repeat-1)/100), &metrics.Latency{P50: 2, P99: 9}
	r := &results.Run{
		Cell: c.Key, Repeat: repeat, Result: &bench.Result{Verified: new(true), PeakRSSBytes: 64 << 20},
		Window: &results.Window{
			Steady: true, WarmupSeconds: 1, Seconds: 10, Records: int64(10 * rate), CPUSeconds: 20, Latency: latency,
			Percentiles: []results.Percentile{{Percent: 50, Ms: 2}, {Percent: 99, Ms: 9}},
			Timeline:    []results.Sample{{Seconds: 1, Throughput: rate / 2}, {Seconds: 2, Throughput: rate}},
		},
		Graph: &results.Graph{
			Nodes: []results.Node{{Name: "spout", Role: "spout", Out: rate, Busy: 0.1}, {Name: c.App, Role: "bolt", In: rate, Busy: 0.8}},
			Edges: []results.Edge{{From: 0, To: 1, Grouping: "fields", Key: c.App, Rate: rate}},
		},
	}
	if c.adjust != nil {
		c.adjust(r)
	}
	return r
}

func save(t *testing.T, dir string, cells ...madeUp) string {
	t.Helper()
	e := results.Experiment{Command: "bench-submit compare " + cells[0].App, Method: results.Method{Repeats: 6, Tuning: "default"}}
	var err error
	for _, c := range cells {
		e.Cells = append(e.Cells, c.Key)
		for repeat := range 7 {
			err = errors.Join(err, c.run(repeat).Save(dir))
		}
	}
	if err = errors.Join(err, e.Save(dir)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// words returns the text of a picture, which must be sound XML with no script.
func words(t *testing.T, svg string) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("%v in\n%.2000s", err, svg)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.WriteString(string(token) + " ")
		case xml.StartElement:
			if token.Name.Local == "script" {
				t.Fatal("a picture has a script")
			}
		}
	}
}

// pictures returns the text of all pictures in a page.
func pictures(t *testing.T, html string) (text string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`;base64,([^"]+)"`).FindAllStringSubmatch(html, -1) {
		svg, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(match[1], "&#43;", "+"))
		if err != nil {
			t.Fatal(err)
		}
		text += words(t, string(svg))
	}
	return text
}

func matches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %s in\n%.5000s", pattern, text)
		}
	}
}

func TestFiguresKeepTheirFlagsAndAWrongCellHasNone(t *testing.T) {
	t.Parallel()
	limited := func(r *results.Run) {
		r.Window.Steady, r.Result.Cluster = false, &engine.Cluster{GoLimited: true, JVMs: engine.Processes{Count: 2}}
	}
	cells := []madeUp{
		{on("a", "go"), 2000, nil}, {on("a", "go#2"), 2010, nil}, {on("a", "flink"), 1000, limited}, {on("a", "storm"), 760000, nil},
		{results.Key{App: "a", Engine: "go", Role: results.Baseline}, 1990, nil}, {on("b", "go"), 50, nil},
	}
	dir := save(t, t.TempDir(), cells...)
	clitest.Run(t, "report", dir).Want(0, "779,000")
	own := filepath.Join(dir, "plots", "mine.svg")
	if err := os.WriteFile(own, []byte("<svg/>"), 0o600); err != nil {
		t.Fatal(err)
	}

	cells[3].adjust = wrong
	table := clitest.Run(t, "report", save(t, dir, cells...)).Want(0).Stdout
	const flags = `1,025 +\[Go side was the limit, never steadied\]`
	matches(t, table, `go#2 +2,060 .* none .* none\n`, `flink +`+flags+` .* -50.0% .* 0.503×\n`, `storm +WRONG\n`, `note on storm: sink has another digest`)
	html := read(t, dir, "report.html")
	matches(t, html, `<b>1,025</b> <span class="flag">Go side was the limit`, `<b>WRONG</b>(<td>){8}\n`)
	matches(t, words(t, read(t, dir, "plots", "a-throughput.svg")), flags, `storm: WRONG`, `difference: none`)
	matches(t, words(t, read(t, dir, "plots", "overview.svg")), `flink +\[hollow: Go side`, `a on storm: WRONG`)
	matches(t, words(t, read(t, dir, "plots", "a-topology-flink.svg")), `80% busy: bottleneck`, `\[never steadied\]`)
	if all := table + pictures(t, html); strings.Contains(all, "779,000") || strings.Contains(all, "775k") {
		t.Error("the wrong cell's rate is shown")
	}
	if _, err := os.Stat(filepath.Join(dir, "plots", "a-topology-storm.svg")); err == nil {
		t.Error("the earlier report's picture of the wrong cell is still there")
	}
	read(t, own)
	if link := regexp.MustCompile(`(src|href)="[^#d]|url\(|@import`).FindString(html); link != "" {
		t.Errorf("the page needs something else: %s", link)
	}
}

func TestSearchesAndParallelismGetTheirCharts(t *testing.T) {
	t.Parallel()
	searched := func(r *results.Run) {
		r.Graph.Nodes[1].Busy = 0.2
		r.Search = &results.Search{Rate: r.Window.Throughput(), SLOMs: 50, Limit: results.GeneratorLimit, Steps: []results.Step{
			{Rate: 900, Latency: &metrics.Latency{P99: 4}}, {Rate: 4000, Latency: &metrics.Latency{P99: 800}, Limit: results.BacklogLimit}, {Rate: 2000},
		}}
	}
	at := func(n int) results.Key { return results.Key{App: "a", Engine: "go", Parallelism: n} }
	dir, out := save(t, t.TempDir(), madeUp{at(1), 1000, searched}, madeUp{at(2), 1900, searched}, madeUp{at(4), 3000, wrong}), t.TempDir()
	clitest.Run(t, "report", dir, "--out", out).Want(0, "sustained records a second", "1,025 [generator was the limit]")
	for name, want := range map[string]string{
		"load": "the bound, 50 ms", "scaling": `parallelism=4\): WRONG`, "latency": "by percentile", "timeline": "warm-up ended",
		"cpu": "a CPU second", "memory": "64 MiB", "topology-go-parallelism-1": "20% busy: busiest",
	} {
		matches(t, words(t, read(t, out, "plots", "a-"+name+".svg")), want)
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	const name = "../<script>alert(1)</script>\x1b[2J"
	dir := save(t, t.TempDir(), madeUp{on(name, name), 1000, nil}, madeUp{on("b", "go"), 1000, nil})
	table, html := clitest.Run(t, "report", dir).Want(0, "<script>").Stdout, read(t, dir, "report.html")
	if strings.Contains(html, "<script") || strings.Contains(table, "\x1b") {
		t.Error("a name has become markup, or steers the terminal")
	}
	matches(t, html, `<h2>\.\./&lt;script&gt;`)
	matches(t, pictures(t, html), `<script>alert\(1\)</script> \[2J: throughput`, `by \.\./<script>`)
	read(t, dir, "plots", "script-alert-1-script-2j-throughput.svg")
}

func TestOddNumbersStillGiveAPage(t *testing.T) {
	t.Parallel()
	dir := save(t, t.TempDir(), madeUp{on("a", "go"), 1000, func(r *results.Run) {
		r.Window.Percentiles = []results.Percentile{{Percent: 50}, {Percent: 100, Ms: 1}, {Percent: 10, Ms: 1}, {Percent: 99, Ms: 1e308}}
		r.Window.Timeline, r.Window.Latency, r.Window.CPUSeconds, r.Graph = []results.Sample{{Seconds: 1}, {Seconds: -1, Throughput: 1e308}}, nil, 0, nil
	}})
	clitest.Run(t, "report", dir).Want(0)
	matches(t, pictures(t, read(t, dir, "report.html")), "by percentile", "over time")
}

func TestADamagedFileIsNamedAndTheOthersAreReported(t *testing.T) {
	t.Parallel()
	dir := save(t, t.TempDir(), madeUp{on("a", "go"), 1000, nil}, madeUp{on("b", "go"), 4000, nil})
	runs, _ := filepath.Glob(filepath.Join(dir, "runs", "a-*.6.json"))
	for _, path := range []string{runs[0], filepath.Join(dir, "experiment.json")} {
		if err := os.Truncate(path, 40); err != nil {
			t.Fatal(err)
		}
		matches(t, clitest.Run(t, "report", dir).Want(1, path+" is damaged").Stdout, `go +1,020 .* 5 `, `go +4,100 .* 6 `)
		matches(t, read(t, dir, "report.html"), regexp.QuoteMeta(filepath.Base(path))+" is damaged", "<b>4,100</b>")
	}
	clitest.Run(t, "report", t.TempDir()).Want(1, "holds no results")
}
