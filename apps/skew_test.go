package apps_test

import (
	"regexp"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestSkewMakesOneKeyHot(t *testing.T) {
	const records = 2000
	for _, c := range []struct{ prefix, spout, key string }{
		{"wc", "", `(?m)^(\S+)`},
		{"sd", "", `(?m)^\S+ \S+ \S+ (\S+)`},
		{"fd", "", `(?m)^([^,]+)`},
		{"mo", "", `(\d+\.\d+\.\d+\.\d+)`},
		{"vs", "", `(?m)^\D*(\d{11})`},
		{"tm", "", `(?m)^\d+,(\d+)`},
		{"sg", "", `(?m)(\d+,\d+,\d+)$`},
		{"bi", "trades", `(S\d+)`},
		{"lp", "", `(?m)^(\S+)`},
		{"ca", "", `"ip":"([^"]+)"`},
		{"tt", "", `#(\w+)`},
		{"aa", "", `(?m)^(?:\S+\t){7}(\S+)`},
		{"sf", "analysisSpout", ` ([a-z]{3,})`},
	} {
		t.Run(c.prefix, func(t *testing.T) {
			hottest := func(skew string) (share float64) {
				input := clitest.Run(t, "generate", c.prefix, "--spout", c.spout, "--records", "2000", "--set", c.prefix+".generator.skew="+skew).Want(0).Stdout
				keys, shares := regexp.MustCompile(c.key).FindAllStringSubmatch(input, records), map[string]float64{}
				for _, key := range keys {
					shares[key[1]] += 1 / float64(len(keys))
					share = max(share, shares[key[1]])
				}
				return share
			}
			// At an exponent of 3 the first key has 83% of the draws. Some generators plant other keys too.
			if even, skewed := hottest("0"), hottest("3"); even > 0.25 || skewed < 0.6 || skewed > 0.88 {
				t.Errorf("the hottest key has a share of %.2f when even, and of %.2f when skewed", even, skewed)
			}
		})
	}
}
