package spout_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

var twitterLogins = map[string][]string{
	"v1.1": {"twitter.consumer_key=secret-ck", "twitter.consumer_secret=secret-cs", "twitter.access_token=secret-at", "twitter.access_token_secret=secret-as"},
	"v2":   {"twitter.bearer_token=secret-bearer"},
}

// fakeTwitter stands in for the hosted service, as its API reference describes
// the two streams. Each request gets the next of the turns: a status, or a
// stream of two tweets and a notice that then ends or hangs.
func fakeTwitter(t *testing.T, turns ...string) string {
	var requests atomic.Int64
	stream := func(w http.ResponseWriter, r *http.Request, allowed bool, tweet, notice string) {
		turn := turns[min(int(requests.Add(1)), len(turns))-1]
		var status int
		if _, err := fmt.Sscan(turn, &status); !allowed {
			http.Error(w, `{"title":"Unauthorized","status":401}`, http.StatusUnauthorized)
		} else if err == nil {
			http.Error(w, `{"title":"Refused"}`, status)
		} else {
			_, _ = io.WriteString(w, "\r\n"+notice+"\r\n{cut\r\n"+tweet+"\r\n\r\n"+tweet+"\r\n")
			if w.(http.Flusher).Flush(); turn == "hang" {
				<-r.Context().Done()
			}
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /1.1/statuses/sample.json", func(w http.ResponseWriter, r *http.Request) {
		stream(w, r, isSigned(r), `{"created_at":"Wed Oct 10 20:19:24 +0000 2018","id":7,"id_str":"7","text":"<b> #go","retweet_count":0}`,
			`{"delete":{"status":{"id":5,"id_str":"5","user_id":3,"user_id_str":"3"}}}`)
	})
	routes.HandleFunc("GET /2/tweets/search/stream", func(w http.ResponseWriter, r *http.Request) {
		stream(w, r, r.Header.Get("Authorization") == "Bearer secret-bearer" && r.FormValue("tweet.fields") == "created_at",
			`{"data":{"id":"7","created_at":"2018-10-10T20:19:24.000Z","text":"<b> #go"},"matching_rules":[{"id":"1","tag":""}]}`,
			`{"errors":[{"title":"operational-disconnect","disconnect_type":"UpstreamOperationalDisconnect"}]}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

// isSigned checks an OAuth 1.0a signature, by RFC 5849.
func isSigned(r *http.Request) bool {
	values := r.URL.Query()
	for pair := range strings.SplitSeq(strings.TrimPrefix(r.Header.Get("Authorization"), "OAuth "), ", ") {
		name, quoted, _ := strings.Cut(pair, "=")
		value, _ := url.PathUnescape(strings.Trim(quoted, `"`))
		values.Set(name, value)
	}
	signature := values.Get("oauth_signature")
	values.Del("oauth_signature")
	mac := hmac.New(sha1.New, []byte("secret-cs&secret-as"))
	fmt.Fprintf(mac, "GET&%s&%s", url.QueryEscape("http://"+r.Host+r.URL.Path), url.QueryEscape(values.Encode()))
	return signature == base64.StdEncoding.EncodeToString(mac.Sum(nil)) && values.Get("oauth_consumer_key") == "secret-ck" && values.Get("oauth_token") == "secret-at"
}

func runTwitter(t *testing.T, version, server string, words ...string) clitest.Outcome {
	t.Helper()
	words = append(append([]string{"spout.class=TwitterStreamingSpout", "twitter.url=" + server, "sink.class=ConsoleSink"}, twitterLogins[version]...), words...)
	outcome := clitest.Run(t, arguments("tt", words...)...)
	if strings.Contains(outcome.Stdout+outcome.Stderr, "secret-") {
		t.Errorf("a secret is shown:\n%s%s", outcome.Stdout, outcome.Stderr)
	}
	return outcome
}

func TestTwitterStreamsSurviveEndsStallsAndOverload(t *testing.T) {
	t.Parallel()
	for version := range twitterLogins {
		server := fakeTwitter(t, "end", "503", "429", "hang", "hang")
		result := runTwitter(t, version, server, "twitter.stall_sec=1", "--records=6").Want(0, "#go", "twitter.stall_sec").Result()
		equal(t, version+" records", result.Records, 6)
		equal(t, version+" rejected", result.Rejected, 3)
		equal(t, version+" notices", tally(result, "notices"), 3)
		equal(t, version+" gaps", tally(result, "gaps"), 2)
	}
}

func TestARefusalByTwitterIsAFailure(t *testing.T) {
	t.Parallel()
	for version := range twitterLogins {
		runTwitter(t, version, fakeTwitter(t, "end", "403")).Want(1, "403 Forbidden")
	}
	runTwitter(t, "v1.1", fakeTwitter(t, "end"), "twitter.consumer_secret=secret-wrong").Want(1, "401 Unauthorized")
	runTwitter(t, "v2", fakeTwitter(t, "end"), "twitter.bearer_token=secret-wrong").Want(1, "401 Unauthorized")
	runTwitter(t, "v1.1", fakeTwitter(t, "410")).Want(1, "410 Gone", "twitter.bearer_token")
}

func TestARefusalThatQuotesTheTokenShowsNoPartOfIt(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, strings.Repeat("x", 290)+"secret-bearer", http.StatusUnauthorized) // across the end of what is shown
	}))
	defer server.Close()
	runTwitter(t, "v2", server.URL).Want(1, "401 Unauthorized", "x********")
}
