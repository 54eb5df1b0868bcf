package sink

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	severities = []string{"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"} // in the order of their numbers

	syslogHost     = connect.Host("syslog.host", "localhost", "the server")
	syslogPort     = connect.Port("syslog.port", 514, "its port")
	syslogProtocol = config.Choice("syslog.protocol", []string{"tcp", "udp"}, "TCP frames a message by its length; UDP loses, in silence, what the server has no room for")
	syslogTLS      = connect.DeclareTLS("syslog")
	syslogFacility = config.Int("syslog.facility", 1, config.Between(0, 23), "the facility: 1 is user, and 16 to 23 are local0 to local7")
	syslogSeverity = config.Choice("syslog.severity", severities, "the severity").Default("info")
	syslogMaxBytes = config.Int("syslog.max_bytes", 8096, config.From(480), "the longest message that the server keeps whole; a longer one fails the run")
	syslogAppName  = config.Custom("syslog.app_name", "millrace", "up to 48 ASCII characters, with no blank", "the `APP-NAME`; the `MSGID` is the sink's name",
		func(text string) (string, bool) { return text, text == headerField(text, 48) })
)

func init() {
	Register(config.Part{
		Name:    "SyslogSink",
		Summary: "an RFC 5424 message a result",
		Settings: slices.Concat(BatchSettings, []config.Declared{syslogHost, syslogPort, syslogProtocol}, syslogTLS.Settings(),
			[]config.Declared{syslogFacility, syslogSeverity, syslogAppName, syslogMaxBytes, connect.RetryTimeout}),
	}, newSyslog)
}

func newSyslog(setup *Setup) topology.OpenSink {
	cfg := setup.Config
	address, network, secure := connect.Address(cfg, syslogHost, syslogPort), syslogProtocol.Get(cfg), syslogTLS.Read(cfg)
	if secure != nil && network != "tcp" {
		syslogProtocol.Fail(cfg, "want tcp, since TLS is set up")
	}
	host, _ := os.Hostname() // empty if the system has none
	layout := syslogLayout{
		beforeTime: fmt.Sprintf("<%d>1 ", 8*syslogFacility.Get(cfg)+slices.Index(severities, syslogSeverity.Get(cfg))),
		afterTime:  fmt.Sprintf(" %s %s %d %s - ", headerField(host, 255), syslogAppName.Get(cfg), os.Getpid(), headerField(setup.Node.Name, 32)),
		maxBytes:   syslogMaxBytes.Get(cfg), counted: network == "tcp",
	}
	return setup.Batched(Destination{
		Retry: connect.NewRetry(cfg, "syslog", address), Text: setup.Text(Basic),
		Dial: dialStream(network, address, secure, func(topology.Env) framer { return layout.frame }),
	})
}

// headerField makes text fit a field of the header: printable ASCII, and a dash for nothing.
func headerField(text string, longest int) string {
	text = strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return '_'
		}
		return r
	}, text)
	return cmp.Or(text[:min(len(text), longest)], "-")
}

type syslogLayout struct {
	beforeTime, afterTime string
	maxBytes              int
	counted               bool // octet counting, of RFC 6587
}

func (l syslogLayout) frame(buf []byte, m Message) ([]byte, error) {
	const timeLayout = "2006-01-02T15:04:05.000000Z" // as long as the text that it gives
	size := len(l.beforeTime) + len(timeLayout) + len(l.afterTime) + len(m.Text)
	if size > l.maxBytes {
		return buf, fmt.Errorf("a message has %d bytes, want up to %d (syslog.max_bytes), or the server would cut it: %.60q", size, l.maxBytes, m.Text)
	}
	if l.counted {
		buf = append(strconv.AppendInt(buf, int64(size), 10), ' ')
	}
	buf = time.Unix(0, m.Time).UTC().AppendFormat(append(buf, l.beforeTime...), timeLayout)
	return append(append(buf, l.afterTime...), m.Text...), nil
}
