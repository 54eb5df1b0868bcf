package sink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	searchSettings = declareHTTP("opensearch", "http://localhost:9200", "the cluster")
	searchIndex    = config.Text("opensearch.sink.index", "", "the index, alias or data stream")
	searchID       = config.Text("opensearch.sink.field.id", "", "the field that is a document's `_id`, so that a later result replaces an earlier; with none, each is a new document")
)

func init() {
	Register(config.Part{
		Name:     "OpenSearchSink",
		Aliases:  []string{"ElasticsearchSink"},
		Summary:  "a JSON document a result, through the bulk API",
		Settings: slices.Concat(BatchSettings, []config.Declared{searchIndex, searchID}, searchSettings.all()),
	}, newOpenSearch)
}

func newOpenSearch(setup *Setup) topology.OpenSink {
	to := searchSettings.read(setup.Config, "OpenSearch")
	to.contentType = ndjson
	index, _ := jsontext.AppendQuote(nil, setup.required(searchIndex, "the index to write"))
	id, action := setup.key(searchID), "index"
	if id == nil {
		id, action = freshIDs(), "create"
	}
	head := fmt.Sprintf(`{%q:{"_index":%s,"_id":`, action, index)
	return setup.Batched(Destination{Retry: to.Retry, Text: formatted(jsonOf(setup.Schema)), Key: id, Idempotent: true,
		Dial: func(ctx context.Context, _ topology.Env) (Connection, error) {
			b := &bulkWriter{httpClient: to.client(), head: head, replaces: action == "index"}
			// A user who may only write is forbidden to ask, but has then logged in.
			if _, err := b.request(ctx, http.MethodGet, to.url, nil); err != nil && !errors.Is(err, httpStatus(http.StatusForbidden)) {
				b.Close()
				return nil, err
			}
			return b, nil
		},
	})
}

// freshIDs gives each document an id of its own, so that sending it again makes no second one.
func freshIDs() Encoder {
	prefix := rand.Text()[:16]
	var count atomic.Uint64
	return func(buf []byte, _ topology.Batch, _ int, _ topology.Sender) []byte {
		return strconv.AppendUint(append(buf, prefix...), count.Add(1), 36)
	}
}

type bulkWriter struct {
	*httpClient
	head     string // of an action, up to its id
	replaces bool
}

// bulkItem is the outcome for one document, by the name of its action.
type bulkItem map[string]struct {
	Status int `json:"status"`
	Error  struct {
		Type   string `json:"type"`
		Reason string `json:"reason"`
	} `json:"error"`
}

func (b *bulkWriter) Send(ctx context.Context, batch []Message) (left []Message, err error) {
	if b.replaces { // or an earlier version that is sent again would replace a later
		batch = lastOfEachKey(batch)
	}
	var body []byte
	for _, m := range batch {
		if body, err = jsontext.AppendQuote(append(body, b.head...), m.Key); err != nil {
			return batch, connect.Permanent(fmt.Errorf("the id %q is not UTF-8", m.Key))
		}
		body = append(append(append(body, "}}\n"...), m.Text...), '\n')
	}
	to := b.url.JoinPath("_bulk")
	query := to.Query()
	query.Set("filter_path", "items.*.status,items.*.error")
	to.RawQuery = query.Encode()
	text, err := b.request(ctx, http.MethodPost, to, body)
	if err != nil {
		return batch, err
	}
	var answer struct {
		Items []bulkItem `json:"items"`
	}
	if err := json.Unmarshal(text, &answer); err != nil || len(answer.Items) != len(batch) {
		return batch, connect.Permanent(fmt.Errorf("the answer is %.100q, want the bulk API's, with %d items", b.withoutSecrets(string(text)), len(batch)))
	}
	for i, item := range answer.Items {
		if fault := b.fault(item); fault != nil {
			left, err = append(left, batch[i]), gravest(err, fmt.Errorf("document %.200s: %w", batch[i].Text, fault))
		}
	}
	return left, err
}

func (b *bulkWriter) fault(item bulkItem) error {
	for _, outcome := range item {
		// A fresh id is in conflict only with an earlier attempt at the same document.
		if outcome.Status/100 == 2 || outcome.Status == http.StatusConflict && !b.replaces {
			return nil
		}
		return statusFault(outcome.Status, outcome.Error.Type+": "+outcome.Error.Reason)
	}
	return connect.Permanent(errors.New("the answer has no status for it"))
}
