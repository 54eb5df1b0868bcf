package spout

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the most bytes that a line may have, without its end.
const MaxLine = 16 << 20

const chunkSize = 128 << 10

var (
	errLongLine = fmt.Errorf("the line is longer than %d MiB", MaxLine>>20)
	errBareCR   = errors.New("the lines end in CR alone, want LF or CRLF")
)

// Chunker cuts a stream of bytes into chunks of whole lines.
//
// Each chunk gets memory of its own, which records then point into and the
// garbage collector frees. Reusing buffers was turned down: any bolt that kept
// a word without copying it would then give wrong answers.
type Chunker struct {
	from      io.Reader
	raw       *bufio.Reader // under from
	name      string
	converted bool
	buf       []byte // the start of a line, and room to read more
	line      int    // the number of that line
	atTop     bool
	header    string
	skipping  bool // the rest of a line that is too long
	err       error
}

// NewChunker reads text in the given character set, nil for UTF-8, unless a
// byte-order mark names another. Messages call the stream name.
func NewChunker(from io.Reader, name string, charset encoding.Encoding) *Chunker {
	return newChunker(from, name, charset, chunkSize/2)
}

// newChunkerOf is NewChunker for a text in memory. A short one gets short buffers.
func newChunkerOf(text []byte, name string, charset encoding.Encoding) *Chunker {
	c := newChunker(bytes.NewReader(text), name, charset, min(len(text), chunkSize/2))
	c.buf = make([]byte, 0, min(len(text)+1, chunkSize))
	return c
}

func newChunker(from io.Reader, name string, charset encoding.Encoding, readAhead int) *Chunker {
	var decoder transform.Transformer = transform.Nop
	if charset != nil {
		decoder = charset.NewDecoder()
	}
	raw := bufio.NewReaderSize(from, readAhead)
	return &Chunker{
		from: transform.NewReader(raw, unicode.BOMOverride(decoder)), raw: raw,
		name: name, converted: charset != nil, line: 1, atTop: true,
	}
}

// Next returns the whole lines that have arrived, waiting for one if need be.
func (c *Chunker) Next() (Chunk, error) {
	for whole := 0; ; {
		if c.err != nil || whole > 0 && (len(c.buf) == cap(c.buf) || c.raw.Buffered() == 0) {
			return c.cut(whole)
		}
		if len(c.buf) > MaxLine+1 && whole == 0 {
			c.buf, c.skipping = nil, true
			return c.refuse(errLongLine), nil
		}
		old := c.read()
		if end := bytes.LastIndexByte(c.buf[old:], '\n'); end >= 0 {
			whole = old + end + 1
		}
	}
}

// read adds to the buffer, and returns where the new bytes start.
func (c *Chunker) read() (old int) {
	if old = len(c.buf); old == cap(c.buf) {
		c.buf = append(make([]byte, 0, min(max(chunkSize, 2*old), MaxLine+len("\r\n"))), c.buf...)
	}
	var n int
	n, c.err = c.from.Read(c.buf[old:cap(c.buf)])
	if c.buf = c.buf[:old+n]; c.skipping {
		_, rest, found := bytes.Cut(c.buf, []byte{'\n'})
		c.buf, c.skipping = append(c.buf[:0], rest...), !found
	}
	return old
}

// cut returns the buffer's first n bytes, or at the end all of them.
func (c *Chunker) cut(n int) (Chunk, error) {
	if errors.Is(c.err, io.EOF) {
		n = len(c.buf)
	} else if c.err != nil {
		return Chunk{}, fmt.Errorf("reading %s: %w", c.name, c.err)
	}
	if n == 0 {
		return Chunk{}, io.EOF
	}
	text := unsafe.String(&c.buf[0], n)
	if first, _, _ := strings.Cut(text, "\n"); len(strings.TrimSuffix(first, "\r")) > MaxLine {
		c.buf = c.buf[min(len(first)+1, n):]
		return c.refuse(errLongLine), nil
	}
	if c.line == 1 && !strings.Contains(text, "\n") && strings.Contains(strings.TrimRight(text, "\r"), "\r") {
		c.buf = nil // a format that ends in free text would take the whole file for one good line
		return c.refuse(errBareCR), nil
	}
	chunk := Chunk{Text: text, Name: c.name, FirstLine: c.line, AtTop: c.atTop, Converted: c.converted}
	if c.atTop {
		for _, line := range chunk.lines {
			c.header = strings.Clone(line)
			break
		}
	}
	chunk.Header = c.header
	c.buf, c.line = c.buf[n:], c.line+strings.Count(text, "\n")
	c.atTop = c.atTop && strings.TrimLeft(text, " \t\r\n") == ""
	return chunk, nil
}

func (c *Chunker) refuse(cause error) Chunk {
	c.line, c.atTop = c.line+1, false
	return Chunk{Name: c.name, FirstLine: c.line - 1, Refused: cause}
}
