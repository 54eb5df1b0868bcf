package parser

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/millrace-bench/millrace/topology"
)

// JSON scans a line that is one JSON object, checking all of it in one pass and
// copying nothing. Its zero value is ready, and serves one line after another:
//
//	for name := range j.Open(line) {
//		if name == "text" {
//			text = j.Value()
//		}
//	}
//	if err := j.Err(); err != nil { ...
type JSON struct {
	line    string
	input   bytes.Buffer
	decoder jsontext.Decoder
	err     error
	arena   topology.Arena
	buf     []byte
}

// Raw is a JSON value as it is written, or empty for one that is missing.
type Raw string

// IsString reports whether the value is a string.
func (r Raw) IsString() bool { return r != "" && r[0] == '"' }

// IsNumber reports whether the value is a number.
func (r Raw) IsNumber() bool { return r != "" && (r[0] == '-' || r[0]-'0' <= 9) }

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Open starts on a line, and returns its Members.
func (j *JSON) Open(line string) iter.Seq[string] {
	j.reset(line)
	return j.Members()
}

func (j *JSON) reset(line string) {
	// The decoder reads a bytes.Buffer in place, and never writes to it.
	j.line, j.input, j.err = line, *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(line), len(line))), nil
	j.decoder.Reset(&j.input, lenient...)
	if j.Next() != '{' {
		j.err = FieldError("the line", line, "a JSON object")
	}
}

// Members yields the names of the object that comes next. The loop may read
// each one's value with Value, Members or Elements, and must not end early.
func (j *JSON) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for j.token(); j.more('}'); {
			name := j.Text(j.Value())
			before := j.decoder.InputOffset()
			if !yield(name) {
				return
			}
			j.skipUnread(before)
		}
	}
}

// Elements is Members for the array that comes next. It yields each element's first character.
func (j *JSON) Elements() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for j.token(); j.more(']'); {
			before := j.decoder.InputOffset()
			if !yield(j.Next()) {
				return
			}
			j.skipUnread(before)
		}
	}
}

// Next returns the first character of the value that comes next.
func (j *JSON) Next() byte { return byte(j.decoder.PeekKind()) }

// Value reads the value that comes next. A null counts as missing.
func (j *JSON) Value() Raw {
	if j.err != nil {
		return ""
	}
	var value jsontext.Value
	if value, j.err = j.decoder.ReadValue(); j.err != nil || value[0] == 'n' {
		return ""
	}
	end := int(j.decoder.InputOffset())
	return Raw(j.line[end-len(value) : end])
}

// Text returns a string with its escapes decoded, and any other value as it is
// written. Half a surrogate pair becomes U+FFFD.
func (j *JSON) Text(value Raw) string {
	if !value.IsString() {
		return string(value)
	}
	if strings.IndexByte(string(value), '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	j.buf, _ = jsontext.AppendUnquote(j.buf[:0], unsafe.Slice(unsafe.StringData(string(value)), len(value))) // it is valid, but for surrogates
	return j.arena.Text(j.buf)
}

// Err says what was wrong with the line, once its members have been read.
func (j *JSON) Err() error {
	if j.err == nil {
		if rest := strings.Trim(j.line[j.decoder.InputOffset():], " \t\r\n"); rest != "" {
			return FieldError("the text after the JSON object", rest, "one object a line")
		}
		return nil
	}
	if errors.Is(j.err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON object is cut short, want one whole object a line")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](j.err); ok {
		return fmt.Errorf("the JSON is broken at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	return j.err
}

func (j *JSON) token() {
	if j.err == nil {
		_, j.err = j.decoder.ReadToken()
	}
}

// more reports whether the object or array goes on, and reads its end if not.
func (j *JSON) more(end byte) bool {
	if j.err == nil && j.Next() != end {
		return true
	}
	j.token()
	return false
}

func (j *JSON) skipUnread(before int64) {
	if j.decoder.InputOffset() == before {
		j.Value()
	}
}
