package config

import (
	"strconv"
	"strings"
)

var separatorNames = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|", "newline": "\n", `\t`: "\t", `\n`: "\n"}

// Separator declares text that parts other text. Since a value loses the blanks
// at its ends, it may be given by name or in double quotes.
func Separator(key, fallback, summary string) Setting[string] {
	return Custom(key, fallback, "`comma`, `semicolon`, `tab`, `space`, `bar`, `newline` or the text itself", summary, func(text string) (string, bool) {
		if named, ok := separatorNames[strings.ToLower(text)]; ok {
			return named, true
		}
		if unquoted, err := strconv.Unquote(text); err == nil {
			return unquoted, unquoted != ""
		}
		return text, true
	})
}
