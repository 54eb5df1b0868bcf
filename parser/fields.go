package parser

import (
	"fmt"
	"strconv"
	"strings"
)

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// Trim removes the spaces and tabs at either end of text.
func Trim(text string) string {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// Split cuts line at each separator, without quoting and without trimming. It
// stores as many fields as fit, and returns how many there are.
func Split(line string, separator byte, fields []string) int {
	n, start := 0, 0
	for i := range len(line) {
		if line[i] == separator {
			if n < len(fields) {
				fields[n] = line[start:i]
			}
			n, start = n+1, i+1
		}
	}
	if n < len(fields) {
		fields[n] = line[start:]
	}
	return n + 1
}

// Field returns one field of what Split would give, counted from 0, if the line has it.
func Field(line string, separator byte, number int) (field string, ok bool) {
	start := 0
	for i := range len(line) {
		if line[i] == separator {
			if number == 0 {
				return line[start:i], true
			}
			number, start = number-1, i+1
		}
	}
	return line[start:], number == 0
}

// SplitBlanks is Split at runs of spaces and tabs. Those at either end do not count.
func SplitBlanks(line string, fields []string) int {
	n := 0
	for i := 0; i < len(line); i++ {
		if isBlank(line[i]) {
			continue
		}
		start := i
		for i < len(line) && (line[i] > ' ' || !isBlank(line[i])) {
			i++
		}
		if n < len(fields) {
			fields[n] = line[start:i]
		}
		n++
	}
	return n
}

var separators = []struct {
	mark byte
	name string
}{{',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}}

// FieldCountError says that a line has the wrong number of fields, and names a
// likely cause: another separator that is more common in it, or bare CRs for line ends.
func FieldCountError(line string, separator byte, found int, want string) error {
	var own, other string
	most := found - 1
	for _, s := range separators {
		if s.mark == separator {
			own = s.name
		} else if n := strings.Count(line, string(s.mark)); n > most {
			other, most = "; it seems to use "+s.name, n
		}
	}
	if strings.Contains(line, "\r") {
		other = "; its lines seem to end in CR alone, want LF or CRLF"
	}
	if found == 1 {
		return fmt.Errorf("the line has 1 field, want %s parted by %s%s", want, own, other)
	}
	return fmt.Errorf("the line has %d fields, want %s parted by %s%s", found, want, own, other)
}

// FieldError says that a field holds the wrong thing. Long text is cut short.
func FieldError(field, found, want string) error {
	const shown = 60
	if strings.HasPrefix(Trim(found), `"`) {
		want += "; quotation marks are not removed"
	}
	if len(found) > shown {
		found = strings.ToValidUTF8(found[:shown], "") + "..."
	}
	return fmt.Errorf("%s is %s, want %s", field, strconv.Quote(found), want)
}
