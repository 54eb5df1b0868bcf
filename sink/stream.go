package sink

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

// stream is a connection to a server that never answers. What it had not read when it broke is lost.
type stream struct {
	net.Conn
	datagrams bool
	frame     framer
	ended     chan error // says why, once the other side has gone
	buf       []byte
}

// framer appends a message as it goes on the wire, or says why it never can.
type framer func(buf []byte, m Message) ([]byte, error)

// dialStream returns a Destination's Dial, which calls newFramer for each connection.
func dialStream(network, address string, secure *tls.Config, newFramer func(topology.Env) framer) func(context.Context, topology.Env) (Connection, error) {
	return func(ctx context.Context, env topology.Env) (Connection, error) {
		conn, err := connect.Dial(ctx, network, address, secure)
		if err != nil {
			return nil, err
		}
		s := &stream{Conn: conn, frame: newFramer(env), datagrams: network == "udp", ended: make(chan error, 1)}
		if s.datagrams {
			if err := probe(conn); err != nil {
				return nil, errors.Join(err, conn.Close())
			}
		}
		go func() { // a write would succeed once more after the other side has closed
			_, err := io.Copy(io.Discard, conn)
			s.ended <- cmp.Or(err, errors.New("it closed the connection"))
		}()
		return s, nil
	}
}

// probe sends an empty datagram, and waits a moment for word that the port is closed.
func probe(conn net.Conn) error {
	_, _ = conn.Write(nil)
	_ = conn.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if _, err := conn.Read(make([]byte, 1)); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return conn.SetReadDeadline(time.Time{})
}

func (s *stream) Send(_ context.Context, batch []Message) (left []Message, err error) {
	select {
	case err := <-s.ended:
		return batch, Refused(fmt.Errorf("%w; what it had not read is lost", err))
	default:
	}
	for i, m := range batch {
		if s.buf, err = s.frame(s.buf, m); err != nil {
			return batch, connect.Permanent(err)
		}
		if s.datagrams || i == len(batch)-1 {
			if _, err := s.Write(s.buf); err != nil && s.datagrams {
				return batch[i:], Refused(err)
			} else if err != nil {
				return batch, err
			}
			s.buf = s.buf[:0]
		}
	}
	return nil, nil
}
