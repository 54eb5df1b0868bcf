package bridge

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// attended returns a door whose submitter has the given clock, and its verdict on each peer.
func attended(t *testing.T, now metrics.Clock) (*door, <-chan bool) {
	d, err := openDoor(engine.Target{}, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	admitted := make(chan bool, 4)
	go func() {
		for conn, err := d.Accept(); err == nil; conn, err = d.Accept() {
			admitted <- d.admit(conn, now)
			conn.Close()
		}
	}()
	return d, admitted
}

func TestOnlyThisRunsTicketAdmits(t *testing.T) {
	now := metrics.NewClock()
	d, admitted := attended(t, now)
	other, _ := attended(t, now)
	if !d.Addr().(*net.TCPAddr).IP.IsLoopback() {
		t.Errorf("a local run listens on %v", d.Addr())
	}
	for name, test := range map[string]struct {
		ticket ticket
		want   bool
	}{
		"its own":                   {d.ticket, true},
		"another run's token":       {ticket{d.ticket.Address, d.ticket.Certificate, other.ticket.Token}, false},
		"another run's certificate": {ticket{d.ticket.Address, other.ticket.Certificate, d.ticket.Token}, false},
	} {
		conn, _, err := test.ticket.enter(now)
		if got := <-admitted; got != test.want || (err == nil) != test.want {
			t.Errorf("%s: admitted is %v, and the worker saw %v", name, got, err)
		}
		if err == nil {
			conn.Close()
		}
	}
}

func TestTheClockOffsetIsWithinItsUncertainty(t *testing.T) {
	for _, ahead := range []time.Duration{0, time.Hour, -3 * time.Second} {
		now := metrics.NewClock()
		d, _ := attended(t, func() int64 { return now() + int64(ahead) })
		conn, got, err := d.ticket.enter(now)
		if err != nil {
			t.Fatal(err)
		}
		conn.Close()
		if (got.ahead-ahead).Abs() > got.uncertainty || got.uncertainty > time.Second {
			t.Errorf("a clock that is %v ahead reads as %v ± %v", ahead, got.ahead, got.uncertainty)
		}
	}
}

func TestTheSubmitterNeverListensEverywhere(t *testing.T) {
	for _, advertise := range []string{"0.0.0.0", "[::]:0"} {
		if _, err := openDoor(engine.Target{Remote: true, Advertise: advertise}, "127.0.0.1:1"); err == nil || !strings.Contains(err.Error(), "--advertise") {
			t.Errorf("--advertise %s gives %v", advertise, err)
		}
	}
}
