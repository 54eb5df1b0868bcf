package parser

// DateTime reads yyyy-mm-ddT and a [Clock] from the start of text. It returns
// ms since 1970, as if in UTC, and the rest of the text.
func DateTime(text string) (ms int64, rest string, ok bool) {
	if len(text) < 11 || text[10] != 'T' {
		return 0, text, false
	}
	day, isDate := Date(text[:10])
	clock, rest, isClock := Clock(text[11:])
	return day + clock, rest, isDate && isClock
}
