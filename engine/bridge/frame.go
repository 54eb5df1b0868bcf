package bridge

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"syscall"
)

// A frame is what a Java task and its worker trade. Java asks and the worker
// answers, strictly in turn. Channel.java is the other half of this file.
//
//	length of the body (4 bytes) | kind | number (4 bytes) | body
//
// Numbers are little-endian. Most bodies are records, each after its length:
// one byte, or longRecord and four more.
//
// A long body goes through memory that both have mapped, and only its head
// through the pipe, whose pages cost the kernel a fifth of a run's time.
type frame struct {
	kind   byte
	number int
	body   []byte
}

// The kinds of frame.
const (
	askOpen = 'O' // the body is a URL query that says which task this is
	// askRecords holds records that arrived, and its number counts those that the native control dropped.
	// To a source it holds the µs that each tuple took to be acked, in 4 bytes, and its
	// number is the last checkpoint that is complete, or how many answers are acked in full.
	askRecords  = 'R'
	askSnapshot = 'S' // for the checkpoint of that number

	snapshotPart = 'P' // comes before askOpen, or in the answer to askSnapshot

	answerLast     = 'A' // records to emit, after so many of the native control's lap
	answerMore     = 'M' // the same, and another frame follows
	answerDone     = 'D' // the same, and the task has ended
	answerLap      = 'L' // records for the native control to keep; another frame follows
	answerFinished = 'F' // a place, in 16 bytes, below which all tuples may be acked; another frame follows
	answerError    = 'E' // the body is a message, and the worker exits

	inShared = 0x80 // is added to the kind if the body lies in the shared memory
)

const (
	frameHead  = 9
	longRecord = 0xff
	maxTuple   = 32 << 20
	maxFrame   = 2 * maxTuple
	fullFrame  = 512 << 10 // where a long answer is cut

	// The shared memory holds a question, and then the bodies of an answer, one after another.
	sharedQuestion = 1 << 20
	sharedSize     = 3 << 20
	longBody       = 4 << 10
)

// readFrame returns a frame with a body of its own, since tuples' text will point into it.
func readFrame(r io.Reader, shared []byte) (frame, error) {
	var head [frameHead]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return frame{}, err
	}
	size := binary.LittleEndian.Uint32(head[:])
	if size > maxFrame {
		return frame{}, fmt.Errorf("a frame has %d bytes, want %d MiB at most", size, maxFrame>>20)
	}
	f := frame{kind: head[4] &^ inShared, number: int(binary.LittleEndian.Uint32(head[5:]))}
	if head[4]&inShared != 0 {
		if int(size) > len(shared) {
			return frame{}, fmt.Errorf("a frame has %d bytes, more than the shared memory", size)
		}
		f.body = bytes.Clone(shared[:size])
		return f, nil
	}
	f.body = make([]byte, size)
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

// mapShared maps the file that the Java task has mapped too.
func mapShared(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return syscall.Mmap(int(file.Fd()), 0, sharedSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

// sharedWriter takes a frame at each Write, and moves its body to the shared memory if that is worth it and has room.
type sharedWriter struct {
	pipe   io.Writer
	shared []byte
	used   int // by this answer
}

func (w *sharedWriter) Write(frame []byte) (int, error) {
	size, kind := len(frame), frame[4]
	if body := frame[frameHead:]; len(body) >= longBody && len(body) <= len(w.shared)-w.used {
		w.used += copy(w.shared[w.used:], body)
		head := [frameHead]byte(frame)
		head[4] |= inShared
		frame = head[:]
	}
	if kind == answerLast || kind == answerDone {
		w.used = 0
	}
	if _, err := w.pipe.Write(frame); err != nil {
		return 0, errClosed
	}
	return size, nil
}
