package servertest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate makes a self-signed certificate for 127.0.0.1. It returns a PEM
// file that holds it with its key, and the TLS settings of a server that shows
// it and demands it of clients too.
func Certificate(t testing.TB) (path string, server *tls.Config) {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path = filepath.Join(t.TempDir(), "test.pem")
	must(os.WriteFile(path, text, 0o600))
	pair, err := tls.X509KeyPair(text, text)
	must(err)
	server = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.ClientCAs.AddCert(pair.Leaf)
	return path, server
}

// BehindTLS puts a proxy that ends TLS in front of the server. It returns the
// server as it is reached through the proxy, and the file of Certificate.
func (s Server) BehindTLS() (proxied Server, certificate string) {
	s.t.Helper()
	certificate, secure := Certificate(s.t)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", secure)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, s.Address)
		}
	}()
	proxied = s
	proxied.Address = listener.Addr().String()
	proxied.Host, proxied.Port, _ = net.SplitHostPort(proxied.Address)
	return proxied, certificate
}

func relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}
