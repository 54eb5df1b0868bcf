package flink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// cluster is a session cluster's REST interface.
type cluster struct{ base *url.URL }

const (
	usualPort = "8081"

	askLimit    = 10 * time.Second
	submitLimit = 5 * time.Minute // for an upload, and for the cluster to build the job
)

func clusterAt(address string) (*cluster, error) {
	text := cmp.Or(address, "127.0.0.1")
	bare := !strings.Contains(text, "://")
	if bare {
		text = "http://" + text
	}
	base, err := url.Parse(text)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--cluster is no address, want Flink's REST address as HOST, HOST:PORT or a URL")
	}
	if bare && base.Port() == "" {
		base.Host = net.JoinHostPort(base.Hostname(), usualPort)
	}
	return &cluster{base: base}, nil
}

func (c *cluster) hostPort() string {
	return net.JoinHostPort(c.base.Hostname(), cmp.Or(c.base.Port(), c.base.Scheme))
}

// ask sends a request with no body, and reads the answer into answer unless that is nil.
func (c *cluster) ask(ctx context.Context, method, path string, answer any) error {
	return c.send(ctx, askLimit, method, path, "application/json", nil, answer)
}

func (c *cluster) send(ctx context.Context, limit time.Duration, method, path, contentType string, body io.Reader, answer any) error {
	path, query, _ := strings.Cut(path, "?")
	address := c.base.JoinPath(path)
	address.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := (&http.Client{Timeout: limit}).Do(request)
	if err != nil {
		return fmt.Errorf("no Flink cluster answers at %s; start one, or name its REST address with --cluster: %w", c.base.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, 16<<20))
	if response.StatusCode >= http.StatusMultipleChoices {
		var refusal struct{ Errors []string }
		if decoder.Decode(&refusal) != nil || len(refusal.Errors) == 0 {
			return fmt.Errorf("%s answers %s to %s, want Flink's REST address in --cluster", c.base.Host, response.Status, path)
		}
		return fmt.Errorf("the cluster refuses %s: %s", path, rootCause(strings.Join(refusal.Errors, "\n")))
	}
	if answer != nil && decoder.Decode(answer) != nil {
		return fmt.Errorf("%s does not answer as Flink does, want its REST address in --cluster", c.base.Host)
	}
	return nil
}

// upload sends a jar, and returns the cluster's name for it.
func (c *cluster) upload(ctx context.Context, jar string) (string, error) {
	file, err := os.Open(jar)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("jarfile", filepath.Base(jar)) // a Buffer does not fail
	if _, err := io.Copy(part, file); err != nil {
		return "", err
	}
	_ = form.Close()
	var stored struct{ Filename string }
	if err := c.send(ctx, submitLimit, http.MethodPost, "jars/upload", form.FormDataContentType(), &body, &stored); err != nil {
		return "", fmt.Errorf("%w\nthe job goes to a session cluster with web.submit.enable left on", err)
	}
	return filepath.Base(stored.Filename), nil
}

var (
	javaFrames = regexp.MustCompile(`(?s)\n\t(at |\.\.\. ).*`)
	ownFailure = regexp.MustCompile(`(?s)^.*millrace\.bridge\.Worker\$Failure: `)
)

// rootCause returns the innermost message of a Java stack trace, with any that names a bad setting.
func rootCause(trace string) string {
	causes := strings.Split(trace, "\nCaused by: ")
	message := func(cause string) string {
		return strings.TrimSpace(ownFailure.ReplaceAllString(javaFrames.ReplaceAllString(cause, ""), ""))
	}
	last := len(causes) - 1
	if last > 0 && strings.HasPrefix(causes[last-1], "java.lang.IllegalArgumentException") {
		return message(causes[last-1]) + " " + message(causes[last])
	}
	return message(causes[last])
}
