package spout

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	httpHost    = connect.Host("spout.http.host", "127.0.0.1", "the address to listen on")
	httpPort    = connect.Port("spout.http.port", 6861, "its port")
	httpMaxBody = config.Int("spout.http.max_body_bytes", 16<<20, config.Between(1, 1<<30), "the largest body, once unpacked")
	httpToken   = config.Text("spout.http.token", "", "if set, a request needs the header `Authorization: Bearer` with this token").Secret()
	httpTLS     = connect.DeclareTLS("spout.http")

	turnedAway = &topology.Tally{Name: "HTTP requests that were refused", Events: true}
)

const (
	// Requests are turned away while one has waited this long for the sinks,
	overdue = 2 * time.Second
	// or while those that are open hold so many of the largest bodies,
	openBodies = 4
	// each counting as this many bytes at least.
	leastWeight = 16 << 10

	readTimeout = 30 * time.Second
)

func init() {
	RegisterLive(config.Part{
		Name: "HttpSpout", Aliases: []string{"HttpSource"}, Summary: "listens for POST requests, and answers each once the sinks have flushed the results of its lines",
		Settings: append([]config.Declared{httpHost, httpPort, httpMaxBody, httpToken}, httpTLS.Settings()...),
	}, newHTTPSpout)
}

func newHTTPSpout(setup *Setup) Live {
	cfg := setup.Config
	address, secure := connect.Address(cfg, httpHost, httpPort), httpTLS.ReadServer(cfg)
	maxBody, token, charset := int64(httpMaxBody.Get(cfg)), httpToken.Get(cfg), Charset.Get(cfg)
	return Live{Endless: true, OneOff: "what is sent over HTTP", Open: func(topology.Env) ([]Subscription, error) {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		if secure != nil {
			listener = tls.NewListener(listener, secure)
		}
		h := &httpIntake{listener: listener, maxBody: maxBody, token: token, charset: charset, closed: make(chan struct{})}
		h.server = &http.Server{Handler: http.NewCrossOriginProtection().Handler(h), ReadTimeout: readTimeout, ErrorLog: log.New(io.Discard, "", 0)}
		return []Subscription{{Receive: h.serve, Acknowledge: h.acknowledge, Close: h.close}}, nil
	}}
}

type httpIntake struct {
	listener net.Listener
	server   *http.Server
	inbox    *Inbox
	maxBody  int64
	token    string
	charset  encoding.Encoding
	closed   chan struct{}

	turn sync.Mutex // held by the request that is filling the inbox

	mu       sync.Mutex
	weight   int64   // of the open requests
	waiting  []*post // for the sinks, in order
	answered int64
}

// post is a request whose lines have been accepted.
type post struct {
	accepted            time.Time
	flushed             chan struct{}
	records, unreadable int
}

// refusal is an answer other than success.
type refusal struct {
	status int
	reason string
}

func (h *httpIntake) serve(in *Inbox) error {
	h.inbox = in
	failed := make(chan error, 1)
	go func() { failed <- h.server.Serve(h.listener) }()
	select {
	case err := <-failed:
		return err
	case <-in.Context.Done():
		return nil
	}
}

func (h *httpIntake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p, refused := h.take(w, r)
	if refused != nil {
		h.inbox.Count(turnedAway, 1, fmt.Sprint(refused.status, " ", refused.reason))
		http.Error(w, refused.reason, refused.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "{\"records\":%d,\"unreadable\":%d}\n", p.records, p.unreadable)
}

func (h *httpIntake) take(w http.ResponseWriter, r *http.Request) (*post, *refusal) {
	if refused := h.check(w.Header(), r); refused != nil {
		return nil, refused
	}
	weight := h.maxBody // of a body whose size is not known
	if r.ContentLength >= 0 && r.Header.Get("Content-Encoding") == "" {
		weight = r.ContentLength
	}
	if weight = max(weight, leastWeight); !h.admit(weight) {
		w.Header().Set("Retry-After", "1")
		return nil, &refusal{http.StatusTooManyRequests, "the run is behind; none of the lines was taken"}
	}
	defer func() { h.release(weight) }()
	chunks, size, refused := h.readBody(w, r)
	if refused != nil {
		return nil, refused
	}
	h.release(weight - max(size, leastWeight))
	weight = max(size, leastWeight)
	p := h.deliver(chunks)
	select {
	case <-p.flushed:
	case <-h.closed:
	}
	select {
	case <-p.flushed:
		return p, nil
	default:
		return nil, &refusal{http.StatusServiceUnavailable, "the run has ended; some or none of the lines were taken"}
	}
}

func (h *httpIntake) check(answer http.Header, r *http.Request) *refusal {
	switch packing := r.Header.Get("Content-Encoding"); {
	case h.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+h.token)) == 0:
		answer.Set("WWW-Authenticate", "Bearer")
		return &refusal{http.StatusUnauthorized, "the bearer token is missing or wrong"}
	case r.Method != http.MethodPost:
		answer.Set("Allow", http.MethodPost)
		return &refusal{http.StatusMethodNotAllowed, "want POST, with a record on each line"}
	case packing != "" && !strings.EqualFold(packing, "gzip"):
		return &refusal{http.StatusUnsupportedMediaType, "want the Content-Encoding gzip, or none"}
	case r.ContentLength > h.maxBody:
		return h.tooLarge()
	}
	return nil
}

func (h *httpIntake) tooLarge() *refusal {
	return &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body has more than %d bytes (spout.http.max_body_bytes)", h.maxBody)}
}

func (h *httpIntake) admit(weight int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.weight+weight > max(openBodies*h.maxBody, 64<<20) || len(h.waiting) > 0 && time.Since(h.waiting[0].accepted) > overdue {
		return false
	}
	h.weight += weight
	return true
}

func (h *httpIntake) release(weight int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.weight -= weight
}

// readBody reads all of a body before any of it is taken, so that a request that breaks off leaves no trace.
func (h *httpIntake) readBody(w http.ResponseWriter, r *http.Request) (chunks []Chunk, size int64, refused *refusal) {
	body, err := r.Body, error(nil)
	if r.Header.Get("Content-Encoding") != "" {
		if body, err = gzip.NewReader(r.Body); err != nil {
			return nil, 0, &refusal{http.StatusBadRequest, "the body is not gzip"}
		}
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, body, h.maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, 0, h.tooLarge()
	}
	for chunker := newChunkerOf(text, "a request from "+r.RemoteAddr, h.charset); err == nil; {
		var chunk Chunk
		if chunk, err = chunker.Next(); errors.Is(err, io.EOF) {
			return chunks, int64(len(text)), nil
		}
		// Elsewhere a short request that cannot be read would pass for a header.
		if !strings.HasPrefix(r.Header.Get("Content-Type"), "text/csv") {
			chunk.AtTop, chunk.Header = false, ""
		}
		chunks = append(chunks, chunk)
	}
	return nil, 0, &refusal{http.StatusBadRequest, "the body could not be read: " + err.Error()}
}

// deliver puts a request's lines in the inbox. If the run ends meanwhile, they are never acknowledged.
func (h *httpIntake) deliver(chunks []Chunk) *post {
	h.turn.Lock()
	defer h.turn.Unlock()
	p := &post{accepted: time.Now(), flushed: make(chan struct{})}
	h.mu.Lock()
	h.waiting = append(h.waiting, p)
	below := h.answered + int64(len(h.waiting))
	h.mu.Unlock()
	parsed := func(records, unreadable int) { p.records, p.unreadable = p.records+records, p.unreadable+unreadable }
	var last Delivery // goes with the number, or a run that ends straight after its records would not answer
	for i, chunk := range chunks {
		if i > 0 && h.inbox.Put(last) != nil {
			return p
		}
		last = Delivery{Chunk: chunk, Parsed: parsed}
	}
	last.Below = below
	_ = h.inbox.Put(last)
	return p
}

func (h *httpIntake) acknowledge(below int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for ; h.answered < below; h.answered, h.waiting = h.answered+1, h.waiting[1:] {
		close(h.waiting[0].flushed)
	}
	return nil
}

// close gives the open requests a moment to have their answers.
func (h *httpIntake) close() error {
	close(h.closed)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if h.server.Shutdown(ctx) != nil {
		return h.server.Close()
	}
	return nil
}
