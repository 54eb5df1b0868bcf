package spamfilter

import (
	"strings"
	"testing"
)

func TestFaultyWordMapsAreRefused(t *testing.T) {
	const good = `{"spam_total": 10, "ham_total": 20,
		"words": {"cheap": {"count_bad": 8, "count_good": 1, "p_spam": 0.9}}}`
	if m, err := parseMap([]byte(good)); err != nil || m.words["cheap"] != (counts{8, 1}) || m.totals != (Totals{10, 20}) {
		t.Errorf("the map is %v, %v", m, err)
	}
	for _, c := range []struct{ old, new, want string }{
		{"}}}", "}}", "broken in line 2"},
		{good, "[]", "the top, in line 1, holds the wrong kind"},
		{"8", "8.5", "/words/cheap/count_bad, in line 2"},
		{"8", "-8", `of "cheap" is missing or below 0`},
		{"count_good", "good", `of "cheap" is missing`},
		{"ham_total", "HAM_TOTAL", "ham_total or words is missing"},
		{"20", "0", "whose total is 0"},
	} {
		if _, err := parseMap([]byte(strings.Replace(good, c.old, c.new, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: the error is %v, want %q", c.new, c.old, err, c.want)
		}
	}
	if _, err := loadMap("wordmap.bin"); err == nil || !strings.Contains(err.Error(), "Kryo") {
		t.Errorf("a .bin file: %v", err)
	}
}
