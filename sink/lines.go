package sink

import (
	"io"

	"github.com/millrace-bench/millrace/topology"
)

const bufferSize = 64 << 10

// lineWriter writes a line for each result. Each write to its destination is
// whole lines, so tasks that share one cannot mix theirs.
type lineWriter struct {
	line  Encoder // ends in a newline, or appends nothing to leave the result out
	to    io.Writer
	close func() error
	buf   []byte
}

// line returns the encoder of a formatter's text and a newline.
func (s *Setup) line(usualFormatter string) Encoder {
	format := s.Formatter(usualFormatter)
	return func(buf []byte, results topology.Batch, i int, from topology.Sender) []byte {
		return append(format(buf, results.Tuple(i), from), '\n')
	}
}

func (w *lineWriter) Write(results topology.Batch, from topology.Sender) error {
	for i := range results.Len() {
		if w.buf = w.line(w.buf, results, i, from); len(w.buf) >= bufferSize {
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *lineWriter) Flush() (err error) {
	if len(w.buf) > 0 {
		_, err = w.to.Write(w.buf)
		w.buf = w.buf[:0]
	}
	return err
}

func (w *lineWriter) Close() error {
	if w.close == nil {
		return nil
	}
	return w.close()
}
