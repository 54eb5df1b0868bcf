package spout

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	socketHost      = connect.Host("spout.socket.host", "127.0.0.1", "the address to listen on, or to connect to")
	socketPort      = connect.Port("spout.socket.port", 6860, "its port")
	socketReconnect = config.Bool("spout.socket.reconnect", false, "go on with a new connection after the other side closes one, and do not end the input")
	socketTLS       = connect.DeclareTLS("spout.socket")
)

func init() {
	settings := []config.Declared{socketHost, socketPort, socketReconnect}
	RegisterLive(config.Part{Name: "SocketSpout", Summary: "listens on a TCP port, and reads one client's lines until it closes", Settings: settings}, newSocketSpout)
	RegisterLive(config.Part{
		Name: "SocketSource", Summary: "connects to a TCP port, and reads lines until the server closes",
		Settings: slices.Concat(settings, socketTLS.Settings(), []config.Declared{connect.RetryTimeout}),
	}, newSocketSource)
}

// socket is the settings that both ends share.
type socket struct {
	address string
	charset encoding.Encoding
	endless bool
}

func readSocket(cfg config.Scope) socket {
	return socket{address: connect.Address(cfg, socketHost, socketPort), charset: Charset.Get(cfg), endless: socketReconnect.Get(cfg)}
}

// read takes a connection's lines, closes it, and returns nil if that ends the input.
func (s socket) read(in *Inbox, conn net.Conn) error {
	defer conn.Close()
	defer context.AfterFunc(in.Context, func() { conn.Close() })()
	err := in.PutLines(NewChunker(conn, conn.RemoteAddr().String(), s.charset).Next)
	if !errors.Is(err, io.EOF) {
		return err
	}
	if s.endless {
		return errors.New("the other side closed the connection")
	}
	return nil
}

func newSocketSpout(setup *Setup) Live {
	s := readSocket(setup.Config)
	return Live{Endless: s.endless, OneOff: "a socket", Open: func(topology.Env) ([]Subscription, error) {
		listener, err := net.Listen("tcp", s.address)
		if err != nil {
			return nil, err
		}
		return []Subscription{{Receive: func(in *Inbox) error { return s.serve(in, listener) }}}, nil
	}}
}

func (s socket) serve(in *Inbox, listener net.Listener) error {
	defer listener.Close()
	defer context.AfterFunc(in.Context, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		if !s.endless {
			listener.Close() // so that a second client is refused, and not left to write to no one
		}
		if err = s.read(in, conn); !s.endless || in.Context.Err() != nil {
			return err
		}
		in.Count(gaps, 1, conn.RemoteAddr().String()+": "+err.Error())
	}
}

func newSocketSource(setup *Setup) Live {
	s, secure := readSocket(setup.Config), socketTLS.Read(setup.Config)
	retry := connect.NewRetry(setup.Config, "the socket", s.address)
	return Live{Endless: s.endless, OneOff: "a socket", Open: func(env topology.Env) ([]Subscription, error) {
		var conn net.Conn
		dial := func(ctx context.Context) (err error) {
			conn, err = connect.Dial(ctx, "tcp", s.address, secure)
			return err
		}
		if err := retry.First(env.Context, dial); err != nil {
			return nil, err
		}
		return []Subscription{{Receive: func(in *Inbox) (err error) {
			for err == nil {
				if err = s.read(in, conn); err == nil {
					break
				}
				err = in.ReconnectWithGap(retry, err, func() error { return dial(in.Context) })
			}
			return err
		}}}, nil
	}}
}
