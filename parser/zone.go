package parser

// Zone reads all of text as a time zone: Z, ±hh:mm or ±hhmm, with hours below 24,
// or nothing for UTC. It returns how many ms its clocks are ahead of UTC.
func Zone(text string) (ms int64, ok bool) {
	if text == "" || text == "Z" {
		return 0, true
	}
	if len(text) != 5 && (len(text) != 6 || text[3] != ':') {
		return 0, false
	}
	hour, minute := pair(text, 1), pair(text, len(text)-2)
	if ms = (hour*60 + minute) * 60_000; text[0] == '-' {
		ms = -ms
	}
	return ms, (text[0] == '+' || text[0] == '-') && uint64(hour) < 24 && uint64(minute) < 60
}
