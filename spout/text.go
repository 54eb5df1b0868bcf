package spout

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/topology"
)

// Input is text that a class of spout can fetch.
type Input struct {
	Open    func(env topology.Env) (Lines, error)
	Parsers int    // goroutines that parse side by side, from 1
	Waits   bool   // Lines.Next may wait for long
	Endless bool   // it does not end by itself
	OneOff  string // names it, if it cannot be read twice
}

// Lines is an open Input.
type Lines interface {
	// Next returns the next chunk, or io.EOF.
	Next() (Chunk, error)
	// Close may be called while Next waits.
	Close() error
}

// Chunk is whole lines of input. Their memory is never reused.
type Chunk struct {
	Text      string
	Name      string // of its file, for messages
	FirstLine int    // the number of its first line there, from 1
	AtTop     bool   // only blank lines came before it, so it may hold a header
	Header    string // the first line of its file that is not blank, if it may have a header
	Converted bool   // it came from another character set, so U+FFFD marks what was not valid
	Refused   error  // if set, the chunk stands for one line that could not be fetched
}

// lines yields the lines that are not blank, with their numbers.
func (c *Chunk) lines(yield func(int, string) bool) {
	for text, number := c.Text, c.FirstLine; text != ""; number++ {
		line := text
		if end := strings.IndexByte(text, '\n'); end >= 0 {
			line, text = text[:end], text[end+1:]
		} else {
			text = ""
		}
		line = strings.TrimSuffix(line, "\r")
		if !isBlank(line) && !yield(number, line) {
			return
		}
	}
}

func isBlank(line string) bool { return line == "" || line[0] <= ' ' && allBlank(line) }

// allBlank is kept out of line so that isBlank is not.
//
//go:noinline
func allBlank(line string) bool { return parser.Trim(line) == "" }

var notInCharset = &topology.Tally{
	Name:   "lines with bytes that are not valid text",
	Advice: "each such byte was read as U+FFFD; if the input has another encoding, name it in <prefix>.spout.charset",
}

// parsers makes a spout's parsers.
type parsers[R any] struct {
	name  string
	build parser.New[R] // nil after a fault
	cfg   config.Scope
}

func chooseParser[R any](setup *Setup) parsers[R] {
	part, build, _ := config.Choose[parser.New[R]](parser.Of[R](setup.Spec.Parser), setup.Config, ParserName, setup.Spec.Parser)
	return parsers[R]{name: part.Name, build: build, cfg: setup.Config}
}

// format returns the parser's way to write a record, if it has one. Making the
// parser also brings the faults in its settings to light before the run.
func (p parsers[R]) format() func([]byte, topology.Batch, int) []byte {
	if p.build == nil {
		return nil
	}
	writer, ok := p.build(p.cfg).(parser.Writer[R])
	if !ok {
		return nil
	}
	return func(line []byte, records topology.Batch, i int) []byte {
		return writer.Append(line, &topology.Tuples[R](records)[i])
	}
}

func parsed[R any](input Input, p parsers[R]) supply[R] {
	s := supply[R]{tasks: 1, SpoutPlugin: topology.SpoutPlugin{Endless: input.Endless, OneOff: input.OneOff}}
	s.open = func(env topology.Env) (reader[R], error) {
		lines, err := input.Open(env)
		if err != nil {
			return nil, err
		}
		if input.Parsers > 1 || input.Waits {
			return startPool(env, lines, p, input.Parsers), nil
		}
		return &inline[R]{env: env, lines: lines, parser: p.build(p.cfg)}, nil
	}
	return s
}

// inline reads and parses on its task's own goroutine.
type inline[R any] struct {
	env    topology.Env
	lines  Lines
	parser parser.Parser[R]
	block  block[R]
}

func (r *inline[R]) next(int) (*block[R], error) {
	r.block.readAt = r.env.Now()
	chunk, err := r.lines.Next()
	if err != nil {
		return nil, err
	}
	r.block.parse(chunk, r.parser)
	return &r.block, nil
}

func (r *inline[R]) close() error { return r.lines.Close() }

// parse replaces the block's contents by those of a chunk.
func (b *block[R]) parse(chunk Chunk, p parser.Parser[R]) {
	clear(b.records) // or those beyond the new length would keep old chunks alive
	b.records, b.problems = b.records[:0], b.problems[:0]
	b.add(chunk, p)
}

func (b *block[R]) add(chunk Chunk, p parser.Parser[R]) {
	if chunk.Refused != nil {
		b.addProblem(&chunk, chunk.FirstLine, topology.Unreadable, chunk.Refused)
		return
	}
	valid := chunk.isValid(chunk.Text)
	headed, _ := p.(parser.Headed)
	hasHeader := headed != nil && headed.UseHeader(chunk.Header)
	for number, line := range chunk.lines {
		if hasHeader && chunk.AtTop {
			chunk.AtTop = false
			continue
		}
		if !valid && !chunk.isValid(line) {
			line = b.mend(&chunk, number, line)
		}
		var err error
		before := len(b.records)
		if b.records, err = p.Parse(line, b.records); err != nil && (!chunk.AtTop || len(b.records) > before || !isHeader(p, line, err)) {
			b.addFault(&chunk, number, err)
		}
		chunk.AtTop = false
	}
}

// mend counts a line that is not valid text, and returns it as valid text.
func (b *block[R]) mend(chunk *Chunk, number int, line string) string {
	b.addProblem(chunk, number, notInCharset, nil)
	return string([]rune(line))
}

func (c *Chunk) isValid(text string) bool {
	if c.Converted {
		return !strings.Contains(text, string(utf8.RuneError))
	}
	return utf8.ValidString(text)
}

func isHeader(p any, line string, err error) bool {
	if _, skipped := errors.AsType[parser.Skip](err); skipped {
		return false
	}
	if finder, ok := p.(parser.HeaderFinder); ok {
		return finder.IsHeader(line)
	}
	return !strings.ContainsAny(line, "0123456789")
}

func (b *block[R]) addFault(chunk *Chunk, number int, fault error) {
	if joined, ok := fault.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			b.addFault(chunk, number, each)
		}
	} else if skip, ok := errors.AsType[parser.Skip](fault); ok {
		b.problems = append(b.problems, problem{after: len(b.records), tally: skip.Tally})
	} else {
		b.addProblem(chunk, number, topology.Unreadable, fault)
	}
}

// addProblem notes a line. Only the first few of a kind in a block are put into words.
func (b *block[R]) addProblem(chunk *Chunk, number int, tally *topology.Tally, cause error) {
	const worded = 5
	p, alike := problem{after: len(b.records), tally: tally}, 0
	for i := 0; i < len(b.problems) && alike < worded; i++ {
		if b.problems[i].tally == tally {
			alike++
		}
	}
	if alike < worded {
		if p.example = fmt.Sprintf("%s:%d", chunk.Name, number); cause != nil {
			p.example += ": " + cause.Error()
		}
	}
	b.problems = append(b.problems, p)
}
