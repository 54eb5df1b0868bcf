package spamfilter

import (
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
)

// wordMap is what the filter knows before its first training mail. It is only read.
type wordMap struct {
	totals Totals
	words  map[string]counts
}

// builtInJSON has 289 English words with made-up counts, from no corpus.
//
//go:embed built-in-map.json
var builtInJSON []byte

var builtInMap = sync.OnceValue(func() *wordMap {
	m, err := parseMap(builtInJSON)
	if err != nil {
		panic(err)
	}
	return m
})

func startingMap(cfg config.Scope) *wordMap {
	if path := mapPath.Get(cfg); path != "" {
		m, err := loadMap(path)
		if err == nil {
			return m
		}
		mapPath.Fail(cfg, "which does not load: %w", err)
	} else if useBuiltIn.Get(cfg) {
		return builtInMap()
	}
	return &wordMap{}
}

func loadMap(path string) (*wordMap, error) {
	if strings.EqualFold(filepath.Ext(path), ".bin") {
		return nil, errors.New("storm-applications' Kryo format is not read, want a word map in JSON")
	}
	text, err := spout.ReadText(path)
	if err != nil {
		return nil, err
	}
	return parseMap(text)
}

const wantMap = `one JSON object such as {"spam_total": 100, "ham_total": 200, "words": {"cheap": {"count_bad": 8, "count_good": 1}}}, with whole numbers from 0`

func parseMap(text []byte) (*wordMap, error) {
	var file struct {
		Spam  *int64 `json:"spam_total"`
		Ham   *int64 `json:"ham_total"`
		Words map[string]struct {
			Bad  *int64 `json:"count_bad"`
			Good *int64 `json:"count_good"`
		} `json:"words"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%w, want %s", parser.DocumentError(text, err), wantMap)
	}
	if !isCount(file.Spam) || !isCount(file.Ham) || file.Words == nil {
		return nil, fmt.Errorf("spam_total, ham_total or words is missing or below 0, want %s", wantMap)
	}
	m := &wordMap{totals: Totals{Spam: *file.Spam, Ham: *file.Ham}, words: make(map[string]counts, len(file.Words))}
	for word, c := range file.Words {
		switch {
		case !isCount(c.Bad) || !isCount(c.Good):
			return nil, fmt.Errorf("count_bad or count_good of %q is missing or below 0, want %s", word, wantMap)
		case *c.Bad > 0 && m.totals.Spam == 0 || *c.Good > 0 && m.totals.Ham == 0:
			return nil, fmt.Errorf("%q has a count above 0 whose total is 0, want a total above 0", word)
		}
		m.words[word] = counts{bad: *c.Bad, good: *c.Good}
	}
	return m, nil
}

func isCount(n *int64) bool { return n != nil && *n >= 0 }
