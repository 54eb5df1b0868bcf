package flow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/millrace-bench/millrace/topology"
)

// The limits of a file, with its aliases written out.
const (
	maxDepth  = 16
	maxValues = 20_000
	maxKey    = 200
	maxText   = 4 * topology.MaxFileSize
)

// node is a value of a YAML or JSON file.
type node struct {
	kind   yaml.Kind // a scalar, a sequence or a mapping
	key    string    // in a mapping
	line   int       // of its key, if it has one
	text   string    // of a scalar; empty for null
	within []*node
}

func (n *node) isEmpty() bool { return n.text == "" && len(n.within) == 0 }

func (n *node) find(key string) *node {
	if i := slices.IndexFunc(n.within, func(m *node) bool { return m.key == key }); i >= 0 {
		return n.within[i]
	}
	return nil
}

// fault is something wrong in a line.
type fault struct {
	line int
	text string
}

func (f fault) Error() string { return f.text }

func faultAt(line int, format string, args ...any) fault {
	return fault{line: line, text: fmt.Sprintf(format, args...)}
}

// readDocument parses a file. An error is a fault.
func readDocument(path string, text []byte) (*node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, faultAt(1, "%v", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return &node{line: 1}, nil
	}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return readJSON(text)
	}
	return readYAML(text)
}

// budget counts the values of a document, and their text.
type budget struct{ values, text int }

func (b *budget) spend(n *node, depth int) error {
	b.values, b.text = b.values+1, b.text+len(n.text)+len(n.key)
	if depth > maxDepth {
		return faultAt(n.line, "the values are nested too deep, want up to %d levels, and no alias within itself", maxDepth)
	}
	if len(n.key) > maxKey {
		return faultAt(n.line, "a key has %d bytes, want up to %d", len(n.key), maxKey)
	}
	if b.values > maxValues || b.text > maxText {
		return faultAt(n.line, "the file is too large once its aliases are written out, want up to %d values and %d KiB", maxValues, maxText>>10)
	}
	return nil
}

var yamlPlace = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func readYAML(text []byte) (*node, error) {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&first)
	if err == nil {
		if err = decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
			return nil, faultAt(second.Line, "a second document starts here, want one topology in a file")
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		line := 1
		if place := yamlPlace.FindStringSubmatch(err.Error()); place != nil && place[1] != "" {
			line, _ = strconv.Atoi(place[1])
		}
		return nil, faultAt(line, "the YAML is broken here or soon after: %s; indent with spaces, and put a value in quotes if it has \": \" or starts with a sign", yamlPlace.ReplaceAllString(err.Error(), ""))
	}
	top := &node{line: 1}
	if len(first.Content) == 0 {
		return top, nil
	}
	r := &yamlReader{}
	for line := range strings.Lines(string(text)) {
		r.lines = append(r.lines, []rune(line))
	}
	return top, r.read(top, first.Content[0], 0)
}

type yamlReader struct {
	budget
	lines [][]rune
}

// isTagged also finds a lone !, which the library drops, and so would turn "! done" into "done".
func (r *yamlReader) isTagged(y *yaml.Node) bool {
	inText := y.Line <= len(r.lines) && y.Column <= len(r.lines[y.Line-1])
	return y.Style&yaml.TaggedStyle != 0 || inText && r.lines[y.Line-1][y.Column-1] == '!'
}

func (r *yamlReader) read(n *node, y *yaml.Node, depth int) error {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if r.isTagged(y) {
		return faultAt(y.Line, "YAML takes ! for a tag, want the value in quotes")
	}
	if n.kind = y.Kind; y.Tag != "!!null" {
		n.text = y.Value
	}
	if err := r.spend(n, depth); err != nil {
		return err
	}
	var merged []*node
	for i := 0; i < len(y.Content); i++ {
		inner, isMerge := &node{line: y.Content[i].Line}, y.Content[i].Tag == "!!merge"
		if y.Kind == yaml.MappingNode {
			inner.key, i = y.Content[i].Value, i+1
		}
		if err := r.read(inner, y.Content[i], depth+1); err != nil {
			return err
		}
		switch {
		case isMerge && inner.kind == yaml.MappingNode:
			merged = append(merged, inner.within...)
		case isMerge && inner.kind == yaml.SequenceNode:
			for _, each := range inner.within {
				merged = append(merged, each.within...)
			}
		default:
			n.within = append(n.within, inner)
		}
	}
	for _, inner := range merged {
		if n.find(inner.key) == nil {
			n.within = append(n.within, inner)
		}
	}
	return nil
}

// jsonReader knows the line that its decoder has come to.
type jsonReader struct {
	budget
	decoder *jsontext.Decoder
	text    []byte
	counted int64
	line    int
}

func readJSON(text []byte) (*node, error) {
	r := &jsonReader{decoder: jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true)), text: text, line: 1}
	top := &node{}
	err := r.read(top, 0)
	if err == nil {
		if _, err = r.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return top, nil
		} else if err == nil {
			return nil, faultAt(r.lineAt(r.decoder.InputOffset()), "a second value starts here, want one topology in a file")
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, faultAt(r.lineAt(syntax.ByteOffset), "the JSON is broken: %v", syntax.Err)
	}
	return nil, err
}

func (r *jsonReader) lineAt(offset int64) int {
	if offset = min(offset, int64(len(r.text))); offset > r.counted {
		r.line, r.counted = r.line+bytes.Count(r.text[r.counted:offset], []byte{'\n'}), offset
	}
	return r.line
}

func (r *jsonReader) read(n *node, depth int) error {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return err
	}
	if n.line == 0 {
		n.line = r.lineAt(r.decoder.InputOffset())
	}
	switch n.kind = yaml.ScalarNode; token.Kind() {
	case '{':
		n.kind = yaml.MappingNode
	case '[':
		n.kind = yaml.SequenceNode
	case 'n':
	default:
		n.text = token.String()
	}
	if err := r.spend(n, depth); err != nil || n.kind == yaml.ScalarNode {
		return err
	}
	for r.decoder.PeekKind() != '}' && r.decoder.PeekKind() != ']' {
		inner := &node{}
		if n.kind == yaml.MappingNode {
			if token, err = r.decoder.ReadToken(); err != nil {
				return err
			}
			inner.key, inner.line = token.String(), r.lineAt(r.decoder.InputOffset())
		}
		if err := r.read(inner, depth+1); err != nil {
			return err
		}
		n.within = append(n.within, inner)
	}
	_, err = r.decoder.ReadToken()
	return err
}
