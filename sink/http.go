package sink

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

const ndjson = "application/x-ndjson"

var (
	httpSettings    = declareHTTP("sink.http", "", "where to POST; kept out of results, since a URL may hold a token")
	httpContentType = headerValue("sink.http.content_type", "the `Content-Type`; if unset, `"+ndjson+"` for `JsonFormatter` and otherwise `text/plain`")
)

func init() {
	Register(config.Part{
		Name:     "HttpSink",
		Summary:  "a POST a batch, with a line a result; `JsonFormatter` unless another is set",
		Settings: slices.Concat(BatchSettings, httpSettings.all(), []config.Declared{httpContentType}),
	}, newHTTP)
}

func newHTTP(setup *Setup) topology.OpenSink {
	to, text := httpSettings.read(setup.Config, "the HTTP server"), setup.Text(jsonFormatter)
	if to.contentType = httpContentType.Get(setup.Config); to.contentType == "" {
		if to.contentType = ndjson; !strings.HasSuffix(setup.Node.Plugins, jsonFormatter) {
			to.contentType = "text/plain; charset=utf-8"
		}
	}
	return setup.Batched(Destination{Retry: to.Retry, Text: text,
		Dial: func(ctx context.Context, _ topology.Env) (Connection, error) {
			probe, err := connect.Dial(ctx, "tcp", to.address, to.tls) // any request might have an effect
			if err != nil {
				return nil, err
			}
			return linePoster{to.client()}, probe.Close()
		},
	})
}

type linePoster struct{ *httpClient }

func (p linePoster) Send(ctx context.Context, batch []Message) ([]Message, error) {
	size := len(batch)
	for _, m := range batch {
		size += len(m.Text)
	}
	body := make([]byte, 0, size) // not reused: net/http may still read it after an early answer
	for _, m := range batch {
		body = append(append(body, m.Text...), '\n')
	}
	_, err := p.request(ctx, http.MethodPost, p.url, body)
	return batch, err
}
