package sink_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func toSyslog(server servertest.Server, app string) []string {
	return []string{"sink.class=SyslogSink", "syslog.host=" + server.Host, "syslog.port=" + server.Port, "syslog.app_name=" + app, "syslog.facility=16", "syslog.severity=warning"}
}

// logged returns the texts that rsyslog has written for an application, once there are as many as wanted.
func logged(t *testing.T, server servertest.Server, app string, want int) (texts []string) {
	eventually(t, "rsyslog", func() bool {
		texts = lines(server.Client("", app))
		return len(texts) >= want
	})
	header := regexp.MustCompile(`^<132>1 20\d\d-\S+Z \S+ ` + app + ` \d+ sink - `)
	for i := range texts {
		texts[i] = header.ReplaceAllString(texts[i], "")
	}
	return texts
}

func TestSyslog(t *testing.T) {
	t.Parallel()
	server := servertest.Need(t, "rsyslog")
	secured, pem := server.BehindTLS()
	few := clitest.File(t, "in", "to be or not to be\n")
	for _, c := range []struct {
		server   servertest.Server
		input    string
		settings []string
	}{
		{server, books, nil},
		{server, few, []string{"syslog.protocol=UDP"}},
		{secured, few, []string{"syslog.tls.ca=" + pem, "syslog.tls.cert=" + pem}},
	} {
		app, want := servertest.Unique(), inFile(t, c.input)
		wordCount(t, c.input, with(toSyslog(c.server, app), c.settings...)...).Want(0)
		same(t, sorted(logged(t, server, app, len(want))), sorted(want))
	}
	wordCount(t, clitest.File(t, "in", strings.Repeat("a", 8096)), toSyslog(server, "long")...).Want(1, "want up to 8096 (syslog.max_bytes)")
}

func TestSyslogRestartIsRiddenOut(t *testing.T) {
	t.Parallel()
	server, app := servertest.Own(t, "rsyslog"), servertest.Unique()
	run := start(t, toSyslog(server, app)...)
	outage(t, func() int { return len(logged(t, server, app, 0)) }, func() { server.Do("stop") }, func() { server.Do("start") }, run)
	run.lostNothing(func() []string { return sorted(logged(t, server, app, len(run.want))) })
}
