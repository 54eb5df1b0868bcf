package sentimentanalysis

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	vader "github.com/jonreiter/govader/data"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// thousandths holds a word's value as a whole number, so that sums are exact.
type thousandths int64

const wholePoint = 1000 // thousandths

// wordList gives words their values.
type wordList map[string]thousandths

// wordListOf returns the list that the settings name, or else the VADER lexicon of Hutto and Gilbert (2014).
func wordListOf(cfg config.Scope) wordList {
	list := wordList{}
	if load(cfg, wordListPath, list.add) {
		return list
	}
	for line := range strings.Lines(string(vader.MustAsset("rawdata/vaderLexicon.txt"))) {
		if err := list.add(strings.TrimRight(line, "\r\n")); err != nil {
			panic(fmt.Errorf("the VADER lexicon: %w", err))
		}
	}
	return list
}

var wordValue = regexp.MustCompile(`^[+-]?\d{1,3}(\.\d{1,3})?$`)

// add reads a word, a tab and a value. Further columns are ignored.
func (list wordList) add(line string) error {
	var fields [2]string
	if n := parser.Split(line, '\t', fields[:]); n < len(fields) {
		return parser.FieldCountError(line, '\t', n, "a word and its value")
	}
	word, written := parser.Trim(fields[0]), parser.Trim(fields[1])
	if word == "" {
		return errors.New("the word is empty, want a word before the tab")
	}
	if !wordValue.MatchString(written) {
		return parser.FieldError("the value", written, "a number with up to three digits on each side of a point, such as -2 or 1.5")
	}
	value, _ := parser.Decimal(written)
	list[word] = thousandths(math.Round(value * wholePoint))
	return nil
}

// examples holds the training texts of each label.
type examples [labels][]string

// examplesOf returns the texts that the settings name, or else the entries of the word list.
func examplesOf(t *topology.Topology) *examples {
	texts := &examples{}
	if load(t.Config, trainingPath, texts.add) {
		return texts
	}
	t.Note("the character model is trained on a word list, so it does the usual work but labels poorly; name labelled texts in %s", trainingPath.Key(t.Config))
	list := wordListOf(t.Config)
	for _, word := range slices.Sorted(maps.Keys(list)) {
		l := labelOf(list[word], wholePoint)
		texts[l] = append(texts[l], word)
	}
	return texts
}

const wantExample = "pos, neg or neu, a tab and a text"

var labelsByName = map[string]label{"neu": neutral, "neg": negative, "pos": positive}

func (e *examples) add(line string) error {
	name, text, hasTab := strings.Cut(line, "\t")
	l, known := labelsByName[name]
	if !hasTab || !known {
		return parser.FieldError("the line", line, wantExample)
	}
	e[l] = append(e[l], text)
	return nil
}

// load gives add each line of the file that a setting names, and reports whether it names one.
func load(cfg config.Scope, setting config.Setting[string], add func(line string) error) (named bool) {
	path, empty := setting.Get(cfg), true
	if path == "" {
		return false
	}
	err := spout.EachLine(path, func(line string, number int) error {
		switch empty = false; {
		case number == 1 && strings.HasPrefix(line, "\xac\xed"):
			return errors.New("this is a serialised Java model, which only LingPipe can read; a model is trained here from lines of " + wantExample)
		case !utf8.ValidString(line):
			return errors.New("the line is not valid UTF-8, want the file saved as that")
		}
		return add(line)
	})
	if err != nil {
		setting.Fail(cfg, "which does not load: %w", err)
	} else if empty {
		setting.Fail(cfg, "which has no entry")
	}
	return true
}
