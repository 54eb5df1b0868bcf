package connect

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"

	"github.com/millrace-bench/millrace/config"
)

// TLS is the TLS settings of one kind of server.
type TLS struct {
	on            config.Setting[bool]
	ca, cert, key config.Setting[string]
}

// DeclareTLS declares <kind>.tls, and .tls.ca, .tls.cert and .tls.key.
func DeclareTLS(kind string) TLS {
	return TLS{
		on:   config.Bool(kind+".tls", false, "use TLS; any of the next three also turns it on"),
		ca:   config.Path(kind+".tls.ca", "the PEM certificates to trust, in place of the system's"),
		cert: config.Path(kind+".tls.cert", "our own PEM certificate, to listen with or for a server that asks for one"),
		key:  config.Path(kind+".tls.key", "its PEM private key, unless the certificate's file holds it"),
	}
}

// Settings lists the settings, for a class to declare.
func (t TLS) Settings() []config.Declared { return []config.Declared{t.on, t.ca, t.cert, t.key} }

// Read loads the files that the settings name. It returns nil if TLS is off.
func (t TLS) Read(cfg config.Scope) *tls.Config {
	ca, cert, key := t.ca.Get(cfg), t.cert.Get(cfg), t.key.Get(cfg)
	if on, set := t.on.Lookup(cfg); !on && (set || ca+cert+key == "") {
		return nil
	}
	c := &tls.Config{}
	if ca != "" {
		c.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(ca); err != nil {
			t.ca.Fail(cfg, "%w", err)
		} else if !c.RootCAs.AppendCertsFromPEM(pem) {
			t.ca.Fail(cfg, "want a file of PEM certificates")
		}
	}
	if cert+key != "" {
		if key == "" {
			key = cert
		}
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			t.cert.Fail(cfg, "want a PEM certificate that fits its key: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c
}

// ReadServer is Read for a listener, which needs a certificate. If there are
// certificates to trust, a client must show one that they vouch for.
func (t TLS) ReadServer(cfg config.Scope) *tls.Config {
	c := t.Read(cfg)
	if c != nil && len(c.Certificates) == 0 {
		t.cert.Fail(cfg, "want the certificate to listen with")
	}
	if c != nil && c.RootCAs != nil {
		c.ClientCAs, c.ClientAuth = c.RootCAs, tls.RequireAndVerifyClientCert
	}
	return c
}

// Dial connects within StartTimeout, over TLS unless secure is nil.
func Dial(ctx context.Context, network, address string, secure *tls.Config) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: StartTimeout}
	if secure == nil {
		return dialer.DialContext(ctx, network, address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext(ctx, network, address)
}

// Login is the user name and password of one kind of server.
type Login struct{ Username, Password config.Setting[string] }

// DeclareLogin declares <kind>.username and <kind>.password.
func DeclareLogin(kind string) Login {
	return Login{
		Username: config.Text(kind+".username", "", "the user to log in as"),
		Password: config.Text(kind+".password", "", "the password").Secret(),
	}
}

// Settings lists the settings, for a class to declare.
func (l Login) Settings() []config.Declared { return []config.Declared{l.Username, l.Password} }

// Read returns the user name and password. A password with no user is a fault.
func (l Login) Read(cfg config.Scope) (username, password string) {
	username, password = l.Username.Get(cfg), l.Password.Get(cfg)
	if username == "" && password != "" {
		l.Username.Fail(cfg, "want the user whose password is given")
	}
	return username, password
}
