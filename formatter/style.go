package formatter

import (
	"math"
	"strconv"

	"github.com/millrace-bench/millrace/topology/schema"
)

// style is a way to write values.
type style struct {
	comma string
	label func(name string) string
	text  func(buf []byte, text string) []byte
	float func(buf []byte, x float64, bits int) []byte
}

// printer writes the values of one type in one style. Its labels are made once.
type printer struct {
	*style
	labels []string   // by field: the comma before it, and its name
	parts  []*printer // by field, or the one for elements
}

func (s *style) printerFor(t *schema.Type, made map[*schema.Type]*printer) *printer {
	if made[t] != nil {
		return made[t]
	}
	p := &printer{style: s}
	made[t] = p
	for i, field := range t.Fields {
		label := s.label(field.Name)
		if i > 0 {
			label = s.comma + label
		}
		p.labels, p.parts = append(p.labels, label), append(p.parts, s.printerFor(field.Type, made))
	}
	if t.Elem != nil {
		p.parts = []*printer{s.printerFor(t.Elem, made)}
	}
	return p
}

func (s *style) printer(t *schema.Type) *printer { return s.printerFor(t, map[*schema.Type]*printer{}) }

func (p *printer) fields(buf []byte, v schema.Value) []byte {
	for i, label := range p.labels {
		buf = p.parts[i].value(append(buf, label...), v.Field(i))
	}
	return buf
}

func (p *printer) value(buf []byte, v schema.Value) []byte {
	switch v.Type.Kind {
	case schema.Text:
		return p.text(buf, v.Text())
	case schema.Int:
		return strconv.AppendInt(buf, v.Int(), 10)
	case schema.Uint:
		return strconv.AppendUint(buf, v.Uint(), 10)
	case schema.Float:
		return p.float(buf, v.Float(), 8*int(v.Type.Size))
	case schema.Bool:
		return strconv.AppendBool(buf, v.Bool())
	case schema.Struct:
		return append(p.fields(append(buf, '{'), v), '}')
	}
	buf = append(buf, '[')
	for i := range v.Len() {
		if i > 0 {
			buf = append(buf, p.comma...)
		}
		buf = p.parts[0].value(buf, v.Index(i))
	}
	return append(buf, ']')
}

// AppendFloat appends the shortest text that reads back as x, a float of 32 or
// 64 bits. Only a very large or very small number gets an exponent.
func AppendFloat(buf []byte, x float64, bits int) []byte {
	if size := math.Abs(x); size >= 1e21 || size < 1e-6 && size > 0 {
		return strconv.AppendFloat(buf, x, 'e', -1, bits)
	}
	return strconv.AppendFloat(buf, x, 'f', -1, bits)
}

// AppendText appends text unquoted, with its line breaks as \n and \r, and any
// other control character but a tab as \xNN, so that it stays text on a terminal.
func AppendText(buf []byte, text string) []byte {
	const hex = "0123456789abcdef"
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' || c == '\t' {
			continue
		}
		buf, start = append(buf, text[start:i]...), i+1
		switch c {
		case '\n':
			buf = append(buf, `\n`...)
		case '\r':
			buf = append(buf, `\r`...)
		default:
			buf = append(buf, '\\', 'x', hex[c>>4], hex[c&15])
		}
	}
	return append(buf, text[start:]...)
}
