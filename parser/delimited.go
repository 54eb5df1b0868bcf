package parser

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

const (
	blanks     = "blanks"
	maxColumns = 10_000
)

var (
	separator    = config.Separator("parser.separator", "comma", "the one ASCII character between columns, or `blanks` for runs of spaces and tabs")
	hasHeader    = config.Bool("parser.header", true, "a file's first line names the columns")
	quoted       = config.Bool("parser.quotes", true, "a column may stand in double quotes, as in CSV; not with `blanks`")
	decimalComma = config.Bool("parser.decimal_comma", false, "numbers have a comma in place of the point")
	columns      = bindings("parser.columns", "`field=column`, by its name or its number from 1", "where fields are; any other is under its own name or, with no header, in its own position",
		func(binding) bool { return true })
)

func init() {
	Parsers.Add(config.Part{
		Name:     "DelimitedParser",
		Aliases:  []string{"CsvParser"},
		Summary:  "CSV and the like, with columns mapped to any record by settings",
		Settings: slices.Concat([]config.Declared{separator, hasHeader, quoted, decimalComma, columns}, mappedSettings),
	}, newFormat(newDelimited))
}

type delimited struct {
	converter
	targets              []Target
	names                []string // by target: its column's, or nothing if it has a number
	separator            byte
	runs, quotes, headed bool

	header  string
	fault   error // why no line under that header can be read
	columns []int // by target, from 0; -1 for an optional one that the header lacks
	width   int   // the header's columns; 0 without one
	fewest  int   // the columns that a line must have

	cells  []string
	source strings.Reader
	csv    *csv.Reader
}

func newDelimited(cfg config.Scope, targets []Target) format {
	mark := separator.Get(cfg)
	d := &delimited{
		converter: newConverter(cfg), targets: targets, names: sources(targets, columns, cfg), columns: make([]int, len(targets)),
		separator: mark[0], runs: strings.EqualFold(mark, blanks), quotes: quoted.Get(cfg), headed: hasHeader.Get(cfg),
	}
	if d.decimalComma = decimalComma.Get(cfg); d.runs {
		d.separator = ' '
	} else if len(mark) > 1 || strings.ContainsAny(mark, "\"\r\n\x00") {
		separator.Fail(cfg, "want one ASCII character but a quotation mark, or comma, semicolon, tab, space, bar or blanks")
	}
	for i, name := range d.names {
		switch number, err := strconv.Atoi(name); {
		case err == nil && (number < 1 || number > maxColumns):
			columns.Fail(cfg, "want column numbers from 1 to %d", maxColumns)
		case err == nil:
			d.columns[i], d.names[i] = number-1, ""
		case !d.headed && name != "":
			columns.Fail(cfg, "but there is no header to find %s in, want a column's number", name)
		case !d.headed:
			d.columns[i] = i
		case name == "":
			d.names[i] = targets[i].Name
		}
	}
	if !hasHeader.IsSet(cfg) && !slices.ContainsFunc(d.names, filled) { // a first record would pass for a header unnoticed
		hasHeader.Fail(cfg, "but no column is found by its name; want it set, to true or false")
	}
	d.csv = csv.NewReader(&d.source)
	d.csv.Comma, d.csv.FieldsPerRecord, d.csv.ReuseRecord, d.csv.TrimLeadingSpace = rune(d.separator), -1, true, !isBlank(d.separator)
	d.fault = d.locate()
	return d
}

func (d *delimited) UseHeader(line string) bool {
	if d.headed && line != d.header {
		d.header = line
		d.fault = d.locate()
	}
	return d.headed
}

// locate finds the targets' columns in the header, if there is one.
func (d *delimited) locate() error {
	var found []string
	if d.header != "" {
		var err error
		if found, err = d.split(d.header); err != nil {
			return fmt.Errorf("in the header, %w", err)
		}
	}
	for len(found) > 0 && found[len(found)-1] == "" {
		found = found[:len(found)-1]
	}
	d.width, d.fewest = len(found), len(found)
	for i, name := range d.names {
		if name != "" {
			if d.header == "" {
				return errors.New("this input has no header, want parser.header=false; a request has one if its type is text/csv")
			}
			same := func(cell string) bool { return plainName(cell) == plainName(name) }
			switch d.columns[i] = slices.IndexFunc(found, same); {
			case d.columns[i] < 0 && !d.targets[i].optional:
				return d.lacks(name, found)
			case slices.ContainsFunc(found[d.columns[i]+1:], same):
				return fmt.Errorf("the header has two columns named %s, want the number of one in parser.columns", name)
			}
		}
		if !d.targets[i].optional {
			d.fewest = max(d.fewest, d.columns[i]+1)
		}
	}
	return nil
}

var nameMarks = strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "")

// plainName lets Device ID stand for device_id.
func plainName(name string) string { return strings.ToLower(nameMarks.Replace(name)) }

func (d *delimited) lacks(name string, found []string) error {
	hint := "; parser.columns says which column a field is in, and parser.header=false that there is none"
	for _, s := range separators {
		if s.mark != d.separator && s.mark != ' ' && strings.Count(d.header, string(s.mark)) >= max(len(found), 1) {
			hint = "; it seems to use " + s.name + ", see parser.separator"
		}
	}
	return fmt.Errorf("the first line is %.100q, want a header with the column %s%s", d.header, name, hint)
}

// split returns the line's cells, which are good until the next call. Only those in quotes keep the blanks at their ends.
func (d *delimited) split(line string) ([]string, error) {
	if d.quotes && !d.runs && strings.IndexByte(line, '"') >= 0 {
		return d.splitQuoted(line)
	}
	n := d.cut(line)
	if n > maxColumns {
		return nil, fmt.Errorf("the line has %d columns, want up to %d", n, maxColumns)
	}
	if n > len(d.cells) {
		d.cells = make([]string, n)
		d.cut(line)
	}
	for i, cell := range d.cells[:n] {
		d.cells[i] = Trim(cell)
	}
	return d.cells[:n], nil
}

func (d *delimited) cut(line string) int {
	if d.runs {
		return SplitBlanks(line, d.cells)
	}
	return Split(line, d.separator, d.cells)
}

func (d *delimited) splitQuoted(line string) ([]string, error) {
	if strings.IndexByte(line, '\n') >= 0 { // the reader would stop there, and keep the rest for the next line
		return nil, errors.New("the message has quotation marks and a line end, want one row in a message, on one line")
	}
	if !isBlank(d.separator) {
		line = Trim(line)
	}
	d.source.Reset(line)
	cells, err := d.csv.Read()
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fmt.Errorf("a quotation mark near byte %d is not closed or out of place, want a whole column in quotes, on one line, and the right parser.separator; parser.quotes=false reads them as text", fault.Column)
	}
	for i := range cells {
		if _, at := d.csv.FieldPos(i); at > len(line) || line[at-1] != '"' {
			cells[i] = Trim(cells[i])
		}
	}
	return cells, err
}

func filled(cell string) bool { return cell != "" }

func (d *delimited) read(line string, values []record.Value) (bool, error) {
	if d.fault != nil {
		return false, d.fault
	}
	cells, err := d.split(line)
	switch {
	case err != nil || !slices.ContainsFunc(cells, filled):
		return false, err
	case len(cells) < d.fewest || d.width > 0 && slices.ContainsFunc(cells[d.width:], filled):
		return false, FieldCountError(line, d.separator, len(cells), strconv.Itoa(d.fewest))
	case d.width > 1 && line == d.header:
		return false, errors.New("the line repeats the header")
	}
	for i, column := range d.columns {
		if t := &d.targets[i]; column < 0 || column >= len(cells) {
			values[i] = t.absent()
		} else if values[i], err = d.convert(t, cells[column]); err != nil {
			return false, err
		}
	}
	return true, nil
}
