// Package parser turns lines of text into records.
//
// A [Parser] is registered by name for one type of record, and a spout's
// <prefix>.spout.parser setting chooses among those of its type. The spout
// deals with files, encodings, line ends, blank lines and headers; a parser
// sees one line of valid UTF-8 at a time. This package also has the scanners
// that parsers share: fields, numbers, times and JSON.
package parser

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

// Parser reads one format. Each goroutine has its own, so it may keep buffers,
// but nothing from one line may affect the next.
type Parser[R any] interface {
	// Parse appends the line's records, whose text may point into the line. An
	// error says what was found and what would do, and makes the line count as
	// unreadable; several joined errors count as several. A [Skip] is no fault.
	Parse(line string, records []R) ([]R, error)
}

// Writer is a Parser that can also write its format, for bench-submit generate.
type Writer[R any] interface {
	// Append appends a line, without its end, that Parse reads back as record.
	Append(line []byte, record *R) []byte
}

// HeaderFinder is a Parser with its own rule for headers. The usual rule is
// that a file's first line is one if it cannot be read and holds no digit.
type HeaderFinder interface {
	// IsHeader is asked about a file's first line, if Parse could not read it.
	IsHeader(line string) bool
}

// Headed is a Parser that may find its columns by a header.
type Headed interface {
	// UseHeader is told the first line of the file that the next lines are from, or
	// nothing for input that has no header. It reports whether that line is to be passed over.
	UseHeader(line string) bool
}

// Checker is a Parser whose application needs more of a record than its type
// says. It is asked about the records that a parser by settings makes in its place.
type Checker[R any] interface {
	Check(record *R) error
}

// Skip is the error for a line that is in order but holds no record. It is counted under its tally.
type Skip struct{ Tally *topology.Tally }

func (s Skip) Error() string { return s.Tally.Name }

// New makes a parser from its spout's settings.
type New[R any] func(cfg config.Scope) Parser[R]

// Parsers holds the parsers, each as a [New], and those that serve every type of record. See [Of].
var Parsers config.Registry

// Register adds a parser of R. Call it from an init function.
func Register[R any](part config.Part, build New[R]) { Parsers.Add(part, build) }
