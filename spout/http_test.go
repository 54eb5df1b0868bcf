package spout_test

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-bench/millrace/internal/servertest"
)

func startHTTP(t *testing.T, words ...string) (e echo, url string) {
	t.Helper()
	port := servertest.FreePort(t)
	return startEcho(t, append(words, "spout.class=HttpSpout", "spout.http.port="+port)...), "http://127.0.0.1:" + port
}

// post returns the answer's status and body, or the error. Headers come as names and values.
func post(client *http.Client, url, body string, headers ...string) string {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body)
	return fmt.Sprint(answer.StatusCode, " ", strings.TrimSpace(string(text)))
}

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

func TestHTTPSpoutAnswersEachRequest(t *testing.T) {
	t.Parallel()
	e, url := startHTTP(t, "spout.http.token=sesame", "spout.http.max_body_bytes=100")
	for _, c := range []struct {
		body, want string
		headers    []string
	}{
		{"a,b\r\nbad\nc", `200 {"records":3,"unreadable":1}`, nil},
		{"bad", `200 {"records":0,"unreadable":1}`, nil},
		{"", `200 {"records":0,"unreadable":0}`, nil},
		{"bad header\nd\n", `200 {"records":1,"unreadable":0}`, []string{"Content-Type", "text/csv"}},
		{packed("e\n"), `200 {"records":1,"unreadable":0}`, []string{"Content-Encoding", "gzip"}},
		{packed("no\n")[:20], "400", []string{"Content-Encoding", "gzip"}},
		{"no", "400", []string{"Content-Encoding", "gzip"}},
		{"no", "401", []string{"Authorization", "Bearer other"}},
		{"no", "403", []string{"Sec-Fetch-Site", "cross-site"}},
		{strings.Repeat("no\n", 34), "413", nil},
		{packed(strings.Repeat("no\n", 34)), "413", []string{"Content-Encoding", "gzip"}},
		{"no", "415", []string{"Content-Encoding", "br"}},
	} {
		if got := post(http.DefaultClient, url, c.body, append([]string{"Authorization", "Bearer sesame"}, c.headers...)...); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q with %q: got %s, want %s", c.body, c.headers, got, c.want)
		}
	}
	e.want("a", "b", "c", "d", "e") // with no wait, since each answer came after the flush
	if outcome := e.Interrupt().Want(0, "requests that were refused"); strings.Contains(outcome.Stdout+outcome.Stderr, "sesame") {
		t.Error("the token is shown")
	}
}

func TestHTTPSpoutTurnsRequestsAwayWhileTheSinkIsStalled(t *testing.T) {
	t.Parallel()
	e, url := startHTTP(t)
	e.closeGate()
	var (
		senders sync.WaitGroup
		answers sync.Map
		sent    int
	)
	e.Until("a request is turned away", func() (refused bool) {
		text := fmt.Sprint(sent)
		sent++
		senders.Go(func() { answers.Store(text, post(http.DefaultClient, url, text)) })
		for _, answer := range answers.Range {
			if refused = true; !strings.HasPrefix(answer.(string), "429") {
				t.Errorf("got %s before the flush", answer)
			}
		}
		return refused
	})
	e.openGate()
	senders.Wait()
	var taken []string
	for text, answer := range answers.Range {
		if strings.HasPrefix(answer.(string), "200") {
			taken = append(taken, text.(string))
		}
	}
	equal(t, "refused", tally(e.Interrupt().Want(0).Result(), "refused"), int64(sent-len(taken)))
	e.want(taken...)
}

func TestHTTPSpoutDoesNotVouchForWhatWasNotFlushed(t *testing.T) {
	t.Parallel()
	e, url := startHTTP(t, "--records=2")
	equal(t, "past the limit", post(http.DefaultClient, url, "a\nb\nc")[:3], "503")
	e.Wait().Want(0)

	e, url = startHTTP(t, "--records=2")
	equal(t, "up to the limit", post(http.DefaultClient, url, "a\nb\n")[:3], "200")
	e.Wait().Want(0)

	e, url = startHTTP(t)
	e.breakGate()
	equal(t, "into a sink that fails", post(http.DefaultClient, url, "a")[:3], "503")
	e.Wait().Want(1, "the sink broke")
}

func TestHTTPSpoutOverTLS(t *testing.T) {
	t.Parallel()
	pem, both := servertest.Certificate(t)
	e, url := startHTTP(t, "spout.http.tls.cert="+pem, "spout.http.tls.ca="+pem)
	for text, certificates := range map[string][]tls.Certificate{"known": both.Certificates, "stranger": nil} {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: both.ClientCAs, Certificates: certificates}}}
		post(client, strings.Replace(url, "http", "https", 1), text)
	}
	e.Interrupt().Want(0)
	e.want("known")
}
