package sink_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/sink"
)

// collector is an HTTP server that keeps the batches which it answers with 200.
type collector struct {
	*httptest.Server
	mu      sync.Mutex
	batches [][]string
}

func collect(t *testing.T, status func(r *http.Request, batch []string) int) *collector {
	c := &collector{}
	c.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		batch := lines(string(must(io.ReadAll(r.Body))))
		c.mu.Lock()
		defer c.mu.Unlock()
		if code := status(r, batch); code != http.StatusOK {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "not "+r.URL.String()+" with "+r.Header.Get("Authorization"), code)
			return
		}
		c.batches = append(c.batches, batch)
	}))
	t.Cleanup(c.Close)
	return c
}

func (c *collector) all() (all []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, batch := range c.batches {
		all = append(all, batch...)
	}
	return all
}

func toHTTP(url string) []string { return []string{"sink.class=HttpSink", "sink.http.url=" + url} }

func TestHTTPOverTLSWithALogIn(t *testing.T) {
	t.Parallel()
	c := collect(t, func(r *http.Request, _ []string) int {
		if user, password, _ := r.BasicAuth(); user+":"+password != "me:secret" || r.Header.Get("Content-Type") != "application/x-ndjson" {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	})
	var pem string
	pem, c.TLS = servertest.Certificate(t)
	c.StartTLS()
	cmd := clitest.Command(t, append([]string{"wc", "local", "--input", books}, set(with(toHTTP(c.URL), "sink.http.username=me", "sink.http.tls.ca="+pem, "sink.http.tls.cert="+pem)...)...)...)
	cmd.Env = append(cmd.Env, "MILLRACE_WC_SINK_HTTP_PASSWORD=secret")
	clitest.Finish(t, cmd).Want(0)
	same(t, c.all(), inFile(t, books, "sink.formatter=JsonFormatter"))
	wordCount(t, books, toHTTP(c.URL)...).Want(1, "unknown authority")
}

func TestHTTPRefusalEndsTheRunAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusFound, http.StatusBadRequest, http.StatusUnauthorized, http.StatusOK} {
		c := collect(t, func(*http.Request, []string) int { return status })
		c.Start()
		outcome := wordCount(t, books, with(toHTTP(c.URL+"/hunter2?key=hunter2"), "sink.http.authorization=Bearer hunter2")...)
		if status != http.StatusOK {
			outcome.Want(1, http.StatusText(status))
		} else {
			outcome.Want(0)
		}
		if text := outcome.Stdout + outcome.Stderr; strings.Contains(text, "hunter2") {
			t.Errorf("the output holds the secret: %s", text)
		}
	}
}

// Whatever the limits of a batch and whichever attempts fail, every result arrives once and in order.
func TestBatchesSurviveRandomFaults(t *testing.T) {
	t.Parallel()
	input := someBooks(t)
	want := inFile(t, input)
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			size, bytes := 50+random.IntN(300), 1000+random.IntN(6000)
			var failing, doubted bool
			var reconnects, inDoubt int64
			c := collect(t, func(_ *http.Request, batch []string) int {
				if len(batch) > size || len(strings.Join(batch, "")) > bytes {
					return http.StatusRequestEntityTooLarge
				}
				status := []int{200, 200, 200, 200, 200, 429, 503, 502}[random.IntN(8)]
				if status == 502 && !doubted {
					inDoubt += int64(len(batch))
				}
				if status == 200 && failing {
					reconnects++
				}
				failing, doubted = status != 200, status == 502 || doubted && status != 200
				return status
			})
			c.Start()
			result := wordCount(t, input, with(toHTTP(c.URL), "sink.formatter=BasicFormatter", fmt.Sprint("sink.batch.size=", size), fmt.Sprint("sink.batch.bytes=", bytes))...).Want(0).Result()
			same(t, c.all(), want)
			if tally(result, connect.Reconnects.Name) != reconnects || tally(result, sink.Repeats.Name) != inDoubt {
				t.Errorf("the tallies are %+v, want %d reconnects and %d possible repeats", result.Tallies, reconnects, inDoubt)
			}
		})
	}
}

func TestServerThatNeverAnswersFailsTheRun(t *testing.T) {
	t.Parallel()
	c := collect(t, func(r *http.Request, _ []string) int {
		<-r.Context().Done()
		return http.StatusTeapot
	})
	c.Start()
	wordCount(t, books, with(toHTTP(c.URL), "sink.timeout_sec=0.1", "retry.timeout_sec=0.2")...).Want(1, "still failing after 200ms", "no answer in 100ms")
}
