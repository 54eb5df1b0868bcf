package spout

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EachLine calls visit with each line of a file that is not blank, and its
// number, reading as a spout would. It is for models and other side inputs. It
// stops at visit's first error, and returns that after the file and line.
func EachLine(path string, visit func(line string, number int) error) (err error) {
	lines := openFiles([]string{path}, nil)
	defer func() { err = errors.Join(err, lines.Close()) }()
	for {
		chunk, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case chunk.Refused != nil:
			return fmt.Errorf("%s:%d: %w", path, chunk.FirstLine, chunk.Refused)
		}
		for number, line := range chunk.lines {
			if err := visit(line, number); err != nil {
				return fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
	}
}

// ReadText returns all of a file as UTF-8, heeding a byte-order mark. It is
// for side inputs that are one document, such as JSON. See also [EachLine].
func ReadText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}
