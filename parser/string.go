package parser

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "StringParser", Summary: "each line is one record of text"},
		func(config.Scope) Parser[record.Text] { return stringParser{} })
}

type stringParser struct{}

func (stringParser) Parse(line string, records []record.Text) ([]record.Text, error) {
	return append(records, record.Text{Text: line}), nil
}

func (stringParser) Append(line []byte, r *record.Text) []byte { return append(line, r.Text...) }
