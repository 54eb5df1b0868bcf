package sink_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func toOpenSearch(address, index string) []string {
	return []string{"sink.class=ElasticsearchSink", "opensearch.url=http://" + address, "opensearch.sink.index=" + index}
}

// documents returns an index's results in a layout, sorted.
func documents(t *testing.T, server servertest.Server, index, layout string) (found []string) {
	server.Client("", "/"+index+"/_refresh")
	var answer struct {
		Hits struct {
			Hits []struct {
				Source struct {
					Word  string
					Count int
				} `json:"_source"`
			}
		}
	}
	if err := json.Unmarshal([]byte(server.Client("", "/"+index+"/_search?size=10000")), &answer); err != nil {
		t.Fatal(err)
	}
	for _, hit := range answer.Hits.Hits {
		found = append(found, fmt.Sprintf(layout, hit.Source.Word, hit.Source.Count))
	}
	return sorted(found)
}

const asBasic = "word=%s, count=%d"

func someBooks(t *testing.T) string {
	return clitest.File(t, "books", strings.Join(clitest.Lines(t, books)[:200], "\n"))
}

func TestOpenSearchReplacesByID(t *testing.T) {
	t.Parallel()
	server, index, input := servertest.Need(t, "opensearch"), servertest.Unique(), someBooks(t)
	wordCount(t, input, with(toOpenSearch(server.Address, index), "opensearch.sink.field.id=word", "sink.batch.size=500")...).Want(0)
	same(t, documents(t, server, index, "%s\t%d"), finalCounts(t, input, itself))
}

func TestOpenSearchFailedItemFailsTheRun(t *testing.T) {
	t.Parallel()
	server, index := servertest.Need(t, "opensearch"), servertest.Unique()
	server.Client("", "/"+index, "-X", "PUT", "-d", `{"mappings":{"properties":{"word":{"type":"long"}}}}`)
	wordCount(t, clitest.File(t, "in", "one\n"), toOpenSearch(server.Address, index)...).Want(1, `document {"word":"one","count":1}`, "mapper_parsing_exception")
}

// A proxy hides that the first batch was stored, and turns items of the second into 429s.
func TestOpenSearchRetriesMakeNoSecondDocument(t *testing.T) {
	t.Parallel()
	server, index, input := servertest.Need(t, "opensearch"), servertest.Unique(), someBooks(t)
	var posts atomic.Int32
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: server.Address})
		r.Out.Header.Set("Accept-Encoding", "identity")
	}}
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method != http.MethodPost {
			return nil
		}
		switch posts.Add(1) {
		case 1:
			r.StatusCode = http.StatusGatewayTimeout
		case 3:
			r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(must(io.ReadAll(r.Body))), "201", "429", 7)))
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()
	result := wordCount(t, input, with(toOpenSearch(front.Listener.Addr().String(), index), "sink.batch.size=500")...).Want(0).Result()
	same(t, documents(t, server, index, asBasic), sorted(inFile(t, input)))
	if len(result.Tallies) != 1 || tally(result, connect.Reconnects.Name) != 2 {
		t.Errorf("the tallies are %+v, want only two reconnects", result.Tallies)
	}
}

func TestOpenSearchCrashLosesNothing(t *testing.T) {
	t.Parallel()
	server, index := servertest.Own(t, "opensearch"), servertest.Unique()
	server.Client("", "/"+index, "-X", "PUT")
	run, read := start(t, toOpenSearch(server.Address, index)...), func() []string { return documents(t, server, index, asBasic) }
	outage(t, func() int { return len(read()) }, func() { server.Do("kill") }, func() { server.Do("start") }, run)
	run.lostNothing(read)
}
