package bridge

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A frame is what a Java task and its worker trade. Java asks and the worker
// answers, strictly in turn. Worker.java is the other half of this file.
//
//	length of the body (4 bytes) | kind | number (4 bytes) | body
//
// Numbers are little-endian. Most bodies are records, each after its length:
// one byte, or longRecord and four more.
type frame struct {
	kind   byte
	number int
	body   []byte
}

// The kinds of frame.
const (
	askOpen    = 'O' // the body is a URL query that says which task this is
	askRecords = 'R' // records that arrived; the number counts those that the native control dropped

	answerLast  = 'A' // records to emit, after so many of the native control's lap
	answerMore  = 'M' // the same, and another frame follows
	answerDone  = 'D' // the same, and the task has ended
	answerLap   = 'L' // records for the native control to keep; another frame follows
	answerError = 'E' // the body is a message, and the worker exits
)

const (
	frameHead  = 9
	longRecord = 0xff
	maxTuple   = 32 << 20
	maxFrame   = 2 * maxTuple
	fullFrame  = 512 << 10 // where a long answer is cut
)

// readFrame returns a frame with a body of its own, since tuples' text will point into it.
func readFrame(r io.Reader) (frame, error) {
	var head [frameHead]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return frame{}, err
	}
	size := binary.LittleEndian.Uint32(head[:])
	if size > maxFrame {
		return frame{}, fmt.Errorf("a frame has %d bytes, want %d MiB at most", size, maxFrame>>20)
	}
	f := frame{kind: head[4], number: int(binary.LittleEndian.Uint32(head[5:])), body: make([]byte, size)}
	if _, err := io.ReadFull(r, f.body); err != nil {
		return frame{}, fmt.Errorf("a frame is cut short: %w", err)
	}
	return f, nil
}

// writeFrame sends buf, which starts with frameHead bytes of room, in one write.
func writeFrame(w io.Writer, kind byte, number int, buf []byte) error {
	binary.LittleEndian.PutUint32(buf, uint32(len(buf)-frameHead))
	buf[4] = kind
	binary.LittleEndian.PutUint32(buf[5:], uint32(number))
	_, err := w.Write(buf)
	return err
}
