package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/report"
)

// screen keeps a line of progress on a terminal, out of the way of other output.
type screen struct {
	mu       sync.Mutex
	terminal *os.File // nil if stderr is none
	runtime  time.Duration
	shown    bool
	last     bench.Status
}

func newScreen(stderr io.Writer, runtime time.Duration) *screen {
	s := &screen{runtime: runtime}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.terminal = file
	}
	return s
}

func (s *screen) show(now bench.Status) {
	if s.terminal == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	line := s.line(now)
	if width, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 1 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprint(s.terminal, "\r", line, "\x1b[K")
	s.shown, s.last = true, now
}

func (s *screen) line(now bench.Status) string {
	if now.Phase == bench.Starting {
		return "starting"
	}
	line := fmt.Sprintf("%s: %.0f s", now.Phase, now.Elapsed.Seconds())
	if s.runtime > 0 && now.Phase != bench.Verifying {
		line += fmt.Sprintf(" of %.0f", s.runtime.Seconds())
	}
	line += ", " + humanize.Comma(now.Records) + " records"
	if now.Of > 0 {
		line += fmt.Sprintf(" (%.0f%%)", 100*float64(now.Records)/float64(now.Of))
	}
	if now.Elapsed > s.last.Elapsed && now.Records >= s.last.Records {
		line += ", " + report.Amount(float64(now.Records-s.last.Records)/(now.Elapsed-s.last.Elapsed).Seconds()) + " a second"
	}
	return line
}

func (s *screen) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
}

func (s *screen) erase() {
	if s.shown {
		fmt.Fprint(s.terminal, "\r\x1b[K")
		s.shown = false
	}
}

// share returns w made safe for several goroutines, and for the progress line.
func (s *screen) share(w io.Writer) io.Writer { return sharedWriter{screen: s, to: w} }

type sharedWriter struct {
	screen *screen
	to     io.Writer
}

func (w sharedWriter) Write(p []byte) (int, error) {
	w.screen.mu.Lock()
	defer w.screen.mu.Unlock()
	w.screen.erase()
	return w.to.Write(p)
}
