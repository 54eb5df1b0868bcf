package parser

import (
	"fmt"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "ClickStreamParser", Summary: "page views as JSON, one object a line, with `ip`, `url` and `clientKey`"},
		func(config.Scope) Parser[record.PageView] { return &clickParser{} })
}

type clickParser struct{ json JSON }

var clickMembers = [...]string{"ip", "url", "clientKey"}

func (p *clickParser) Parse(line string, records []record.PageView) ([]record.PageView, error) {
	var values [len(clickMembers)]Raw
	for name := range p.json.Open(line) {
		for i, wanted := range clickMembers {
			if name == wanted {
				values[i] = p.json.Value()
			}
		}
	}
	if err := p.json.Err(); err != nil {
		return records, err
	}
	for i, value := range values {
		if value == "" {
			return records, fmt.Errorf("%s is missing or null, want ip, url and clientKey, spelt just so", clickMembers[i])
		}
		if !value.IsString() && !value.IsNumber() {
			return records, FieldError(clickMembers[i], string(value), "a string or a number")
		}
	}
	return append(records, record.PageView{IP: p.json.Text(values[0]), URL: p.json.Text(values[1]), ClientKey: p.json.Text(values[2])}), nil
}

func (*clickParser) Append(line []byte, v *record.PageView) []byte {
	line = record.AppendJSONString(append(line, `{"ip":`...), v.IP)
	line = record.AppendJSONString(append(line, `,"url":`...), v.URL)
	return append(record.AppendJSONString(append(line, `,"clientKey":`...), v.ClientKey), '}')
}
