package parser

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DocumentError rewords an error of json.Unmarshal for the author of the text: by line, and without Go's types.
func DocumentError(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte{'\n'}) }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the JSON is broken in line %d: %w", line(syntax.ByteOffset), syntax.Err)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s, in line %d, holds the wrong kind of value", cmp.Or(wrong.JSONPointer, "the top"), line(wrong.ByteOffset))
	}
	return err
}
