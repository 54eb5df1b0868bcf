package tracking

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

var padding = config.Int("generator.bytes", 100, config.Between(1, 1<<16), "the length of a line, to which its number is added")

func init() {
	generator.Register(config.Part{Name: "TrackingGenerator", Summary: "one line over and over, usually a million times", Settings: []config.Declared{padding}}, newLines)
	parser.Register(config.Part{Name: "TrackingParser", Summary: "finds `track:RUN:SENDER:NUMBER:` anywhere in a line"},
		func(config.Scope) parser.Parser[Message] { return markParser{} })
}

func newLines(cfg config.Scope) generator.Generator[record.Text] {
	line := strings.Repeat("x", padding.Get(cfg))
	return generator.Generator[record.Text]{UsualCount: 1_000_000, Start: func(generator.Task) func(*record.Text) bool {
		return func(r *record.Text) bool {
			r.Text = line
			return true
		}
	}}
}

// mark starts a message on its way out.
const mark = "track:"

type markParser struct{}

func (markParser) Parse(line string, records []Message) ([]Message, error) {
	_, rest, _ := strings.Cut(line, mark)
	var numbers [3]uint64
	for i, bits := range [...]int{64, 16, 62} {
		digits, after, ended := strings.Cut(rest, ":")
		n, err := strconv.ParseUint(digits, 10, bits)
		if err != nil || !ended {
			return records, fmt.Errorf("the line is %.60q, want %sRUN:SENDER:NUMBER: in it", line, mark)
		}
		numbers[i], rest = n, after
	}
	return append(records, Message{Run: numbers[0], Receipt: Receipt{Sender: int(numbers[1]), Number: int64(numbers[2])}, Text: rest}), nil
}
