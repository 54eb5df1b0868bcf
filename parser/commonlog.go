package parser

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "CommonLogParser", Summary: "a web server's access log, in the Common or the Combined Log Format"},
		func(config.Scope) Parser[record.LogEntry] { return &logParser{} })
}

// logParser scans lines of the form
//
//	host ident user [10/Oct/2000:13:55:36 -0700] "request" status size anything
type logParser struct {
	// The last time that Append wrote, which a log repeats many times over.
	time     record.Time
	timeText []byte
}

const (
	logTimeLayout = "02/Jan/2006:15:04:05 -0700"
	logMonths     = "JanFebMarAprMayJunJulAugSepOctNovDec"
)

func (*logParser) Parse(line string, records []record.LogEntry) ([]record.LogEntry, error) {
	host, rest := cutWord(line)
	ident, rest := cutWord(rest)
	user, rest := cutWord(rest)
	if host == "" || ident == "" || user == "" || !strings.HasPrefix(rest, "[") {
		return records, FieldError("the line", line, `host ident user [time] "request" status size, parted by single spaces`)
	}
	written, rest, _ := strings.Cut(rest[1:], "]")
	timestamp, ok := logTime(written)
	if !ok {
		return records, FieldError("the time", written, "one from 1970 on that exists, as 10/Oct/2000:13:55:36 -0700")
	}
	entry := record.LogEntry{IP: host, Timestamp: record.Time(timestamp)}
	if request, ok := strings.CutPrefix(rest, ` "`); !ok || !readRequest(request, &entry) {
		return records, FieldError("the text after the time", rest, `"request", a status of 3 digits, and a size in digits or -`)
	}
	return append(records, entry), nil
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexByte(text, ' '); end >= 0 {
		return text[:end], text[end+1:]
	}
	return text, ""
}

// logTime reads a time in logTimeLayout, as ms since 1970.
func logTime(text string) (ms int64, ok bool) {
	if len(text) != len(logTimeLayout) || text[2] != '/' || text[6] != '/' || text[11] != ':' || text[20] != ' ' {
		return 0, false
	}
	month := strings.Index(logMonths, text[3:6])
	day, dayOK := Midnight(pair(text, 7)*100+pair(text, 9), int64(month/3+1), pair(text, 0))
	clock, _, clockOK := Clock(text[12:20])
	ahead, zoneOK := Zone(text[21:])
	ms = day + clock - ahead
	return ms, month%3 == 0 && dayOK && clockOK && zoneOK && ms >= 0
}

// readRequest reads a request, which may hold quotes, up to the first quote that a status and a size follow.
func readRequest(text string, into *record.LogEntry) bool {
	for end := 0; ; end++ {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return false
		}
		if end += quote; readResponse(text[end+1:], into) {
			into.Request = text[:end]
			return true
		}
	}
}

func readResponse(text string, into *record.LogEntry) bool {
	const sizeAt, sizeDigits = len(" 200 "), 18
	if len(text) <= sizeAt || text[0] != ' ' || text[sizeAt-1] != ' ' {
		return false
	}
	size, _ := cutWord(text[sizeAt:min(len(text), sizeAt+sizeDigits+1)])
	var statusOK, sizeOK bool
	into.Response, statusOK = Digits(text[1 : sizeAt-1])
	into.ByteSize, sizeOK = Digits(size)
	return statusOK && (sizeOK && len(size) <= sizeDigits || size == "-")
}

func (p *logParser) Append(line []byte, e *record.LogEntry) []byte {
	if p.timeText == nil || p.time != e.Timestamp {
		p.time, p.timeText = e.Timestamp, time.UnixMilli(int64(e.Timestamp)).UTC().AppendFormat(p.timeText[:0], logTimeLayout)
	}
	line = append(append(append(line, e.IP...), " - - ["...), p.timeText...)
	line = append(append(append(line, `] "`...), e.Request...), `" `...)
	line = append(line, byte('0'+e.Response/100), byte('0'+e.Response/10%10), byte('0'+e.Response%10), ' ')
	return strconv.AppendInt(line, e.ByteSize, 10)
}

func (*logParser) Check(e *record.LogEntry) error {
	return cmp.Or(CheckTime(e.Timestamp, 1), Within("response", e.Response, 0, 999), Within("byteSize", e.ByteSize, 0, math.MaxInt64))
}
