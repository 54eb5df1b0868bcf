package parser

import (
	"errors"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	Register(config.Part{
		Name:    "JsonTweetParser",
		Aliases: []string{"JsonParser"},
		Summary: "tweets as JSON, one object a line: API v1.1, v2, or a page of v2 results",
	}, func(config.Scope) Parser[record.Tweet] { return &tweetParser{} })
}

var errNotice error = Skip{&topology.Tally{Name: "notices, which hold no tweet"}}

type tweetParser struct {
	json JSON
	data []tweetMembers // of the line in hand
}

// tweetMembers are the members of an object that a tweet is made from.
type tweetMembers struct {
	text, fullText, id, idText, createdAt Raw
	isObject                              bool
}

func (p *tweetParser) Parse(line string, records []record.Tweet) ([]record.Tweet, error) {
	own, hasData := tweetMembers{isObject: true}, false
	for name := range p.json.Open(line) {
		if name == "data" {
			hasData = p.readData()
		} else {
			p.readMember(name, &own)
		}
	}
	err := p.json.Err()
	if err != nil {
		return records, err
	}
	if !hasData {
		return p.appendTweet(records, &own)
	}
	var faults []error
	for i := range p.data {
		if records, err = p.appendTweet(records, &p.data[i]); err != nil {
			faults = append(faults, err)
		}
	}
	return records, errors.Join(faults...)
}

// readData reads the member data, and reports whether it is an object or an array.
func (p *tweetParser) readData() bool {
	p.data = p.data[:0]
	switch p.json.Next() {
	case '{':
		p.readElement('{')
	case '[':
		for kind := range p.json.Elements() {
			p.readElement(kind)
		}
	default:
		return false
	}
	return true
}

func (p *tweetParser) readElement(kind byte) {
	members := tweetMembers{isObject: kind == '{'}
	if members.isObject {
		for name := range p.json.Members() {
			p.readMember(name, &members)
		}
	}
	p.data = append(p.data, members)
}

func (p *tweetParser) readMember(name string, into *tweetMembers) {
	switch name {
	case "text":
		into.text = p.json.Value()
	case "full_text":
		into.fullText = p.json.Value()
	case "id":
		into.id = p.json.Value()
	case "id_str":
		into.idText = p.json.Value()
	case "created_at":
		into.createdAt = p.json.Value()
	}
}

func (p *tweetParser) appendTweet(records []record.Tweet, m *tweetMembers) ([]record.Tweet, error) {
	if !m.isObject {
		return records, errors.New("an element of data is no object, want a tweet")
	}
	text := m.text
	if !text.IsString() {
		text = m.fullText
	}
	if !text.IsString() {
		return records, errNotice
	}
	tweet := record.Tweet{Text: p.json.Text(text), Timestamp: record.NoTime}
	if m.idText.IsString() {
		tweet.ID = p.json.Text(m.idText)
	} else if m.id.IsString() || m.id.IsNumber() {
		tweet.ID = p.json.Text(m.id)
	}
	if m.createdAt != "" {
		written := p.json.Text(m.createdAt)
		created, err := parseTweetTime(written)
		if err != nil || created.Unix() < 0 {
			return records, FieldError("created_at", written, "a time from 1970 on, as 2020-11-20T04:32:46Z or Wed Oct 10 20:19:24 +0000 2018")
		}
		tweet.Timestamp = record.Time(created.UnixMilli())
	}
	return append(records, tweet), nil
}

func parseTweetTime(text string) (time.Time, error) {
	if text != "" && text[0] > '9' {
		return time.Parse(time.RubyDate, text)
	}
	return time.Parse(time.RFC3339, strings.ToUpper(text))
}

func (p *tweetParser) Append(line []byte, t *record.Tweet) []byte {
	line = record.AppendJSONString(append(line, `{"id":`...), t.ID)
	line = time.UnixMilli(int64(t.Timestamp)).UTC().AppendFormat(append(line, `,"created_at":"`...), time.RFC3339Nano)
	return append(record.AppendJSONString(append(line, `","text":`...), t.Text), '}')
}
