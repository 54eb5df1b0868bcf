package bridge

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/metrics"
)

// ticket admits a worker to one run. It travels in the job's jar.
type ticket struct {
	Address     string
	Certificate []byte // the submitter's, made for this run
	Token       string
}

// door is the submitter's end of the control channel. The settings that go
// through it hold secrets, so it speaks TLS, and reads nothing but the token
// from a peer that has not shown it.
type door struct {
	net.Listener
	ticket ticket
}

const (
	serverName     = "submitter"
	handshakeLimit = 10 * time.Second
	clockProbes    = 16
)

// openDoor listens on loopback, or for a remote run on the address by which the cluster is reached.
func openDoor(target engine.Target, cluster string) (*door, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	// It is valid at any time, since the hosts' clocks may be far apart.
	template := &x509.Certificate{DNSNames: []string{serverName}, NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	listener, address, err := listen(target, cluster)
	if err != nil {
		return nil, err
	}
	identity := tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: private}
	return &door{
		Listener: tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{identity}, MinVersion: tls.VersionTLS13}),
		ticket:   ticket{Address: address, Certificate: certificate, Token: rand.Text()},
	}, nil
}

func listen(target engine.Target, cluster string) (listener net.Listener, address string, err error) {
	own := "127.0.0.1"
	if target.Remote {
		route, err := net.Dial("udp", cluster) // which sends nothing
		if err != nil {
			return nil, "", fmt.Errorf("the cluster at %s cannot be reached: %w", cluster, err)
		}
		defer route.Close()
		own = route.LocalAddr().(*net.UDPAddr).IP.String()
	}
	host, port, err := net.SplitHostPort(target.Advertise)
	if err != nil {
		host, port = strings.Trim(target.Advertise, "[]"), "0"
	}
	if host == "" {
		host = own
	}
	if net.ParseIP(host).IsUnspecified() {
		return nil, "", fmt.Errorf("--advertise is %s, want an address by which the cluster's hosts reach this one", target.Advertise)
	}
	listener, err = net.Listen("tcp", net.JoinHostPort(host, port))
	if errors.Is(err, syscall.EADDRNOTAVAIL) { // it is a router's, which forwards the port
		listener, err = net.Listen("tcp", net.JoinHostPort(own, port))
	}
	if err != nil {
		return nil, "", fmt.Errorf("listening for the workers (see --advertise): %w", err)
	}
	return listener, net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)), nil
}

// admit checks a peer's token, and then tells it the time as often as it will ask.
func (d *door) admit(conn net.Conn, now metrics.Clock) bool {
	_ = conn.SetDeadline(time.Now().Add(handshakeLimit))
	shown := make([]byte, len(d.ticket.Token))
	_, err := io.ReadFull(conn, shown)
	if err != nil || subtle.ConstantTimeCompare(shown, []byte(d.ticket.Token)) != 1 {
		return false
	}
	for i := 0; i < clockProbes && err == nil; i++ {
		if _, err = io.ReadFull(conn, shown[:1]); err == nil {
			err = binary.Write(conn, binary.LittleEndian, now())
		}
	}
	return err == nil
}

// offset is how far the submitter's clock is ahead of a worker's.
type offset struct{ ahead, uncertainty time.Duration }

// enter is the worker's side of admit.
func (t ticket) enter(now metrics.Clock) (net.Conn, offset, error) {
	certificate, err := x509.ParseCertificate(t.Certificate)
	if err != nil {
		return nil, offset{}, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	conn, err := tls.DialWithDialer(&net.Dialer{Timeout: handshakeLimit}, "tcp", t.Address,
		&tls.Config{RootCAs: trusted, ServerName: serverName, MinVersion: tls.VersionTLS13})
	if err != nil {
		return nil, offset{}, fmt.Errorf("a worker cannot reach the submitter at %s; if that is still running, name another address with --advertise: %w", t.Address, err)
	}
	_ = conn.SetDeadline(time.Now().Add(handshakeLimit))
	_, err = io.WriteString(conn, t.Token)
	best := offset{uncertainty: math.MaxInt64}
	for i := 0; i < clockProbes && err == nil; i++ {
		var theirs int64
		asked := now()
		if _, err = conn.Write([]byte{0}); err == nil {
			err = binary.Read(conn, binary.LittleEndian, &theirs)
		}
		// They read their clock at some time in the round trip.
		if half := (now() - asked) / 2; time.Duration(half) < best.uncertainty {
			best = offset{ahead: time.Duration(theirs - asked - half), uncertainty: time.Duration(half)}
		}
	}
	if err != nil {
		return nil, offset{}, errors.Join(fmt.Errorf("the submitter at %s did not admit the worker: %w", t.Address, err), conn.Close())
	}
	if best.ahead.Abs() <= best.uncertainty { // it may well be one clock, which a correction would only spoil
		best = offset{uncertainty: best.uncertainty + best.ahead.Abs()}
	}
	return conn, best, conn.SetDeadline(time.Time{})
}
