package sink

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
)

// httpDeclarations are the settings of a server that speaks HTTP.
type httpDeclarations struct {
	url           config.Setting[*url.URL]
	login         connect.Login
	authorization config.Setting[string]
	tls           connect.TLS
}

func declareHTTP(kind, usualURL, summary string) httpDeclarations {
	return httpDeclarations{
		url: config.Custom(kind+".url", usualURL, "an http or https URL with no user or password in it", summary, func(text string) (*url.URL, bool) {
			u, err := url.Parse(text)
			return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil
		}).Secret(),
		login:         connect.DeclareLogin(kind),
		authorization: headerValue(kind+".authorization", "the `Authorization` header, such as `Bearer TOKEN` or `ApiKey KEY`, in place of a user").Secret(),
		tls:           connect.DeclareTLS(kind),
	}
}

func headerValue(key, summary string) config.Setting[string] {
	return config.Custom(key, "", "one line of text", summary, func(text string) (string, bool) {
		return text, !strings.ContainsFunc(text, unicode.IsControl)
	})
}

func (d httpDeclarations) all() []config.Declared {
	files := d.tls.Settings()[1:] // the URL's scheme turns TLS on
	return slices.Concat([]config.Declared{d.url}, d.login.Settings(), []config.Declared{d.authorization}, files, []config.Declared{connect.RetryTimeout})
}

// httpServer is how to reach a server that speaks HTTP.
type httpServer struct {
	connect.Retry
	url                        *url.URL
	address                    string
	tls                        *tls.Config
	authorization, contentType string
}

func (d httpDeclarations) read(cfg config.Scope, kind string) httpServer {
	s := httpServer{url: d.url.Get(cfg), authorization: d.authorization.Get(cfg), tls: d.tls.Read(cfg)}
	if s.url == nil {
		d.url.Fail(cfg, "want %s", d.url.Declaration().Allowed)
		s.url = &url.URL{}
	}
	port := "80"
	if s.url.Scheme == "https" {
		port, s.tls = "443", cmp.Or(s.tls, &tls.Config{})
	} else if s.tls != nil {
		d.url.Fail(cfg, "want https, since TLS is set up")
	}
	s.address = net.JoinHostPort(s.url.Hostname(), cmp.Or(s.url.Port(), port))
	s.Retry = connect.NewRetry(cfg, kind, s.address)
	if username, password := d.login.Read(cfg); username != "" {
		if s.authorization != "" {
			d.authorization.Fail(cfg, "want that or a user, not both")
		}
		s.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
	}
	return s
}

// httpClient follows no redirect, which would turn a POST into a GET and lose its body.
type httpClient struct {
	httpServer
	transport *http.Transport
}

func (s httpServer) client() *httpClient {
	return &httpClient{s, &http.Transport{TLSClientConfig: s.tls, DialContext: (&net.Dialer{Timeout: connect.StartTimeout}).DialContext}}
}

func (c *httpClient) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

const longestAnswer = 64 << 20

// request returns the body of a successful answer.
func (c *httpClient) request(ctx context.Context, method string, to *url.URL, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return nil, connect.Permanent(errors.New("the URL is malformed"))
	}
	request.Header.Set("Content-Type", c.contentType)
	if c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	response, err := c.transport.RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return nil, Refused(err)
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	if response.StatusCode/100 == 2 {
		return answer, err
	}
	fault := statusFault(response.StatusCode, c.withoutSecrets(string(bytes.TrimSpace(answer))))
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && !connect.IsPermanent(fault) {
		select {
		case <-time.After(min(time.Duration(seconds)*time.Second, c.Timeout)):
		case <-ctx.Done():
		}
	}
	return nil, fault
}

// withoutSecrets masks what a page of error may quote of the request.
func (c *httpClient) withoutSecrets(text string) string {
	_, credentials, _ := strings.Cut(c.authorization, " ")
	return config.Mask(text, c.authorization, credentials, c.url.RawQuery, c.url.EscapedPath())
}

type httpStatus int

func (s httpStatus) Error() string { return fmt.Sprint(int(s), " ", http.StatusText(int(s))) }

// statusFault sorts a status into the errors of a Connection.
func statusFault(status int, detail string) error {
	err := fmt.Errorf("%w: %.300q", httpStatus(status), detail)
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusRequestTimeout:
		return Refused(err)
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout:
		return err
	}
	return connect.Permanent(err)
}
