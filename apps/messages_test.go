package apps_test

import (
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestRequestsLeftOutAreReported(t *testing.T) {
	t.Parallel()
	log := clitest.File(t, "access.log", `example.org - - [01/Mar/2021:10:03:00 +0000] "GET /" 200 1
1.2.3.4 - - [01/Mar/2021:10:00:59 +0000] "GET /" 200 1
`)
	clitest.Run(t, "lp", "local", "--input", log, "--set", "lp.volume_counter.window=3").
		Want(0, "too late", "raise lp.volume_counter.window", "no location", "made up", "storm.geoip2.db")
}

func TestFaultyListsModelsAndLayoutsStopTheRun(t *testing.T) {
	t.Parallel()
	file := func(content string) string { return clitest.File(t, "side", content) }
	words := func(content string) []string { return []string{"sa", "sa.classifier.basic.path=" + file(content)} }
	texts := func(content string) []string {
		return []string{"sa", "sa.classifier.type=ngram", "sa.classifier.lingpipe.path=" + file(content)}
	}
	for message, settings := range map[string][]string{
		"has no entry":                          words("\ufeff\r\n"),
		`side:2: the value is "1,5"`:            words("good\t1\nfine\t1,5\n"),
		"it seems to use commas":                words("good,1\n"),
		"side:1: the line is not valid UTF-8":   words("na\xefve\t-2\n"),
		"side:2: the line is \"good":            texts("pos\tyes\ngood\tyes\n"),
		"CR alone":                              texts("pos\tyes\rneg\tno\r"),
		"serialised Java model":                 texts("\xac\xed\x00\x05sr"),
		"invalid MaxMind DB":                    {"ca", "storm.geoip2.db=" + file("network,city\n")},
		"want geoip2":                           {"lp", "storm.geoip.instance=geoip1"},
		"want no less than the frequency":       {"aa", "aa.ctr.window_length=1"},
		"aa.impressions.spout.class is not set": {"aa", "aa.click.spout.class=GeneratorSpout"},
	} {
		args := []string{settings[0], "local", "--records", "1"}
		for _, setting := range settings[1:] {
			args = append(args, "--set", setting)
		}
		clitest.Run(t, args...).Want(2, message)
	}
}

func TestLogWithBareCRsIsNotTakenForOneRequest(t *testing.T) {
	t.Parallel()
	const line = `1.2.3.4 - - [01/Mar/2021:10:00:59 +0000] "GET /" 200 1` + "\r"
	clitest.Run(t, "lp", "local", "--input", clitest.File(t, "access.log", line+line)).Want(1, "access.log:1", "CR alone")
}
