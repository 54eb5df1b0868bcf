package record

import "github.com/go-json-experiment/json/jsontext"

// AppendJSONString appends text as a JSON string.
func AppendJSONString(buf []byte, text string) []byte {
	buf, _ = jsontext.AppendQuote(buf, text) // it writes U+FFFD for what is not UTF-8
	return buf
}
