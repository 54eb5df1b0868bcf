package spout

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dghubble/go-twitter/twitter" //nolint:staticcheck // deprecated along with the API that it is here for
	"github.com/dghubble/oauth1"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	twitterBearer = config.Text("twitter.bearer_token", "", "if set, read the v2 filtered stream with this token").Secret()
	twitterKeys   = []config.Setting[string]{
		config.Text("twitter.consumer_key", "", "the application's key, for the v1.1 sample stream").Secret(),
		config.Text("twitter.consumer_secret", "", "its secret").Secret(),
		config.Text("twitter.access_token", "", "the user's token, for the v1.1 sample stream").Secret(),
		config.Text("twitter.access_token_secret", "", "its secret").Secret(),
	}
	twitterURL = config.Custom("twitter.url", "", "`http://host:port` or `https://host:port`", "a server to use in place of Twitter's own", func(text string) (*url.URL, bool) {
		u, err := url.Parse(strings.TrimSuffix(text, "/"))
		return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.String() == u.Scheme+"://"+u.Host
	})
	twitterStall = config.Seconds("twitter.stall_sec", 90, config.Between(0.1, 1e6), "how long a stream may send nothing, not even its keep-alive, before it is opened again")
	twitterTLS   = connect.DeclareTLS("twitter")
)

func init() {
	settings := []config.Declared{twitterBearer, twitterKeys[0], twitterKeys[1], twitterKeys[2], twitterKeys[3], twitterURL, twitterStall}
	RegisterLive(config.Part{
		Name: "TwitterStreamingSpout", Aliases: []string{"TwitterSource", "TwitterSpout"}, Summary: "reads Twitter's v2 filtered stream, or its v1.1 sample stream",
		Settings: slices.Concat(settings, twitterTLS.Settings(), []config.Declared{connect.RetryTimeout}),
	}, newTwitterSpout)
}

// twitterAPI is how to open one of the streams.
type twitterAPI struct {
	connect.Retry
	server *url.URL
	secure *tls.Config
	stall  time.Duration
	bearer string
	keys   []string // in the order of twitterKeys
}

func newTwitterSpout(setup *Setup) Live {
	cfg := setup.Config
	api := &twitterAPI{
		server: &url.URL{Scheme: "https", Host: "api.x.com"}, secure: twitterTLS.Read(cfg),
		stall: twitterStall.Get(cfg), bearer: twitterBearer.Get(cfg),
	}
	open := api.openFiltered
	if api.bearer == "" {
		open, api.server.Host = api.openSample, "stream.twitter.com"
		for _, key := range twitterKeys {
			if api.keys = append(api.keys, key.Get(cfg)); key.Get(cfg) == "" {
				key.Fail(cfg, "want all four keys of API v1.1, or %s for v2", twitterBearer.Key(cfg))
			}
		}
	}
	if server, set := twitterURL.Lookup(cfg); set {
		api.server = server
	}
	api.Retry = connect.NewRetry(cfg, "Twitter", api.server.Host)
	return Live{Endless: true, OneOff: "a stream of tweets", Open: func(env topology.Env) ([]Subscription, error) {
		var stream *tweetStream
		dial := func(ctx context.Context) (err error) {
			stream, err = api.dial(ctx, open)
			return err
		}
		if err := api.First(env.Context, dial); err != nil {
			return nil, err
		}
		return []Subscription{{Receive: func(in *Inbox) (err error) {
			for err == nil {
				err = in.ReconnectWithGap(api.Retry, stream.receive(in), func() error { return dial(in.Context) })
			}
			return err
		}}}, nil
	}}
}

// tweetStream is one request for a stream. As an http.RoundTripper it sees
// what go-twitter hides: that library takes a refusal for a clean end, and
// reconnects unseen, so its second request is failed here.
type tweetStream struct {
	*twitterAPI
	ctx      context.Context
	end      context.CancelCauseFunc
	answered chan struct{}
	body     io.ReadCloser
	read     func(*Inbox) error
}

// dial returns once the server has agreed to stream. ctx bounds only that wait.
func (api *twitterAPI) dial(ctx context.Context, open func(*tweetStream) error) (*tweetStream, error) {
	s := &tweetStream{twitterAPI: api, answered: make(chan struct{})}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	ctx, cancel := context.WithTimeout(ctx, connect.StartTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { s.end(errors.New("no answer")) })()
	if err := open(s); err != nil {
		s.end(err)
		return nil, context.Cause(s.ctx)
	}
	return s, nil
}

// receive returns why the stream ended.
func (s *tweetStream) receive(in *Inbox) error {
	defer context.AfterFunc(in.Context, func() { s.end(nil) })()
	s.end(s.read(in))
	return context.Cause(s.ctx)
}

var errStreamEnded = errors.New("the server ended the stream")

func (s *tweetStream) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.body != nil {
		return nil, errStreamEnded
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: s.secure, DisableKeepAlives: true}
	answer, err := transport.RoundTrip(request.WithContext(s.ctx))
	if err == nil && answer.StatusCode != http.StatusOK {
		err = s.refusal(answer)
	}
	if err != nil {
		s.end(err)
		return nil, err
	}
	s.body, answer.Body = answer.Body, s
	close(s.answered)
	return answer, nil
}

func (s *tweetStream) refusal(answer *http.Response) error {
	defer answer.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(answer.Body, 64<<10))
	reason := config.Mask(string(text), append([]string{s.bearer}, s.keys...)...) // before it is cut, which could leave half a secret
	err := fmt.Errorf("%s %.300s", answer.Status, strings.Join(strings.Fields(reason), " "))
	const enhanceYourCalm = 420
	switch status := answer.StatusCode; {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == enhanceYourCalm:
		return err
	case s.bearer == "" && status != http.StatusUnauthorized:
		err = fmt.Errorf("%w; Twitter has retired the v1.1 stream, and twitter.bearer_token chooses v2", err)
	}
	return connect.Permanent(err)
}

// Read reads the body, and ends a stream that has stalled.
func (s *tweetStream) Read(p []byte) (int, error) {
	stalled := time.AfterFunc(s.stall, func() { s.end(fmt.Errorf("nothing came for %v (twitter.stall_sec)", s.stall)) })
	defer stalled.Stop()
	return s.body.Read(p)
}

func (s *tweetStream) Close() error { return s.body.Close() }

func (api *twitterAPI) openFiltered(s *tweetStream) error {
	request, err := http.NewRequest(http.MethodGet, api.server.String()+"/2/tweets/search/stream?tweet.fields=created_at", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+api.bearer)
	s.read = func(in *Inbox) error {
		defer s.Close()
		chunker := NewChunker(s, "the filtered stream", nil)
		chunker.atTop = false
		if err := in.PutLines(chunker.Next); !errors.Is(err, io.EOF) {
			return err
		}
		return errStreamEnded
	}
	_, err = s.RoundTrip(request)
	return err
}

func (api *twitterAPI) openSample(s *tweetStream) error {
	unsigned := context.WithValue(s.ctx, oauth1.HTTPClient, &http.Client{Transport: s})
	client := oauth1.NewConfig(api.keys[0], api.keys[1]).Client(unsigned, oauth1.NewToken(api.keys[2], api.keys[3]))
	client.Transport = redirected{to: api.server, next: client.Transport}
	stream, err := twitter.NewClient(client).Streams.Sample(&twitter.StreamSampleParams{StallWarnings: new(true)})
	if err != nil {
		return err
	}
	s.read = func(in *Inbox) error { return s.relay(in, stream.Messages) }
	select {
	case <-s.answered:
		return nil
	case <-s.ctx.Done():
		for range stream.Messages { // until the library's goroutine has ended
		}
		return context.Cause(s.ctx)
	}
}

// relay turns what go-twitter has decoded back into JSON, so that the spout's parser reads tweets and notices as it would in a file.
func (s *tweetStream) relay(in *Inbox, messages <-chan any) error {
	const name = "the sample stream"
	var number int64
	for message := range messages {
		number++
		switch fault, _ := message.(error); {
		case fault == nil:
			text, _ := json.Marshal(message)
			_ = in.PutMessage(name, number, string(text)) // if it fails, the stream is ending too
		case errors.Is(fault, errStreamEnded) || s.ctx.Err() != nil:
		default:
			in.Count(topology.Unreadable, 1, fmt.Sprintf("%s:%d: %v", name, number, fault))
		}
	}
	return errStreamEnded
}

// redirected sends requests to another server than the one that they name.
type redirected struct {
	to   *url.URL
	next http.RoundTripper
}

func (r redirected) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = r.to.Scheme, r.to.Host, r.to.Host
	return r.next.RoundTrip(request)
}
