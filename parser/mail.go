package parser

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	part := config.Part{Name: "JsonEmailParser", Summary: "mails as JSON, one object a line: `id`, `message` and, for training, `isSpam`"}
	Register(part, func(config.Scope) Parser[record.Mail] { return &mailParser{} })
	Register(part, func(config.Scope) Parser[record.LabelledMail] { return &labelledMailParser{} })
}

type mailParser struct{ json JSON }

func (p *mailParser) Parse(line string, records []record.Mail) ([]record.Mail, error) {
	mail, _, err := readMail(&p.json, line)
	if err != nil {
		return records, err
	}
	return append(records, mail), nil
}

func (p *mailParser) Append(line []byte, m *record.Mail) []byte {
	return append(openMail(line, m), '}')
}

type labelledMailParser struct{ json JSON }

func (p *labelledMailParser) Parse(line string, records []record.LabelledMail) ([]record.LabelledMail, error) {
	mail, label, err := readMail(&p.json, line)
	if err != nil {
		return records, err
	}
	if label == "" {
		return records, errors.New("the mail has no label, want isSpam, spam or is_spam to be true or false, without quotes")
	}
	return append(records, record.LabelledMail{Mail: mail, IsSpam: label == "true"}), nil
}

func (p *labelledMailParser) Append(line []byte, m *record.LabelledMail) []byte {
	return append(strconv.AppendBool(append(openMail(line, &m.Mail), `,"isSpam":`...), m.IsSpam), '}')
}

// readMail also returns the label: true, false or empty.
func readMail(j *JSON, line string) (mail record.Mail, label Raw, err error) {
	var id, message Raw
	var labels [3]Raw // the first that is set wins
	for name := range j.Open(line) {
		switch name {
		case "id":
			id = j.Value()
		case "message":
			message = j.Value()
		case "isSpam":
			labels[0] = asLabel(j.Value())
		case "spam":
			labels[1] = asLabel(j.Value())
		case "is_spam":
			labels[2] = asLabel(j.Value())
		}
	}
	switch err := j.Err(); {
	case err != nil:
		return mail, "", err
	case id == "" || message == "":
		return mail, "", errors.New("the object lacks id or message, want both, in lower case")
	case !id.IsString() && (!id.IsNumber() || strings.ContainsAny(string(id), ".eE")):
		return mail, "", FieldError("id", string(id), "a string, or a number without point or exponent")
	case !message.IsString():
		return mail, "", FieldError("message", string(message), "a string")
	}
	return record.Mail{ID: j.Text(id), Message: j.Text(message)}, cmp.Or(labels[:]...), nil
}

func asLabel(value Raw) Raw {
	if value == "true" || value == "false" {
		return value
	}
	return ""
}

func openMail(line []byte, m *record.Mail) []byte {
	line = record.AppendJSONString(append(line, `{"id":`...), m.ID)
	return record.AppendJSONString(append(line, `,"message":`...), m.Message)
}
