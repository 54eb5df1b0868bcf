// Package connect holds what spouts and sinks share in talking to a server:
// its address, TLS and log-in as settings, dialling, and retry with backoff.
//
// Each kind of server has a list of settings for a class to declare, and a
// Read function that checks them and starts nothing. A [Retry] then makes the
// first contact, which fails soon, and rides out later faults, which takes patience.
package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

// StartTimeout is the longest that a first contact, or any one dial, may take.
const StartTimeout = 7 * time.Second

// RetryTimeout is a setting of every class that uses a Retry.
var RetryTimeout = config.Float("retry.timeout_sec", 120, config.Between(0, 1e6), "how long to keep trying a server that fails in mid-run; 0 tries once")

// Reconnects counts the faults that a Retry rode out.
var Reconnects = &topology.Tally{Name: "reconnects", Events: true, Advice: "a server failed or fell behind in mid-run, so the figures include a pause"}

// Retry is the patience that a spout or sink has with one server.
type Retry struct {
	Server  string // names it in errors, as in "Redis at localhost:6379"
	Timeout time.Duration
}

// NewRetry reads the retry settings for a kind of server at an address.
func NewRetry(cfg config.Scope, kind, address string) Retry {
	return Retry{Server: kind + " at " + address, Timeout: time.Duration(RetryTimeout.Get(cfg) * float64(time.Second))}
}

// Permanent marks an error that trying again cannot cure.
func Permanent(err error) error { return backoff.Permanent(err) }

// IsPermanent reports whether Permanent marked the error.
func IsPermanent(err error) bool {
	_, permanent := errors.AsType[*backoff.PermanentError](err)
	return permanent
}

// First makes the first contact, once, with a context that ends after StartTimeout.
func (r Retry) First(ctx context.Context, contact func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	err := contact(ctx)
	if deadline, _ := ctx.Deadline(); err != nil && !time.Now().Before(deadline) {
		err = fmt.Errorf("no answer in %v: %w", StartTimeout, err)
	}
	return r.named(err)
}

// Do calls attempt until it succeeds, fails with a Permanent error, has failed
// for the Timeout, or the run is given up. A success after failures counts as one reconnect.
// The component is unhealthy meanwhile.
func (r Retry) Do(env topology.Env, attempt func() error) error {
	first := attempt()
	if first == nil {
		return nil
	}
	defer env.Unhealthy(r.named(first))()
	pauses := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: time.Second}
	deadline := time.Now().Add(r.Timeout)
	for err := first; err != nil; err = attempt() {
		if IsPermanent(err) || r.Timeout == 0 {
			return r.named(err)
		}
		if time.Now().After(deadline) {
			return r.named(fmt.Errorf("still failing after %v (retry.timeout_sec): %w", r.Timeout, err))
		}
		select {
		case <-env.Context.Done():
			return r.named(err)
		case <-time.After(pauses.NextBackOff()):
		}
	}
	env.Count(Reconnects, 1, r.named(first).Error())
	return nil
}

func (r Retry) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", r.Server, err)
}

// Port declares a TCP or UDP port.
func Port(key string, fallback int, summary string) config.Setting[int] {
	return config.Int(key, fallback, config.Between(1, 65535), summary)
}

// Host declares a host's name or IP address, without a port.
func Host(key, fallback, summary string) config.Setting[string] {
	return config.Custom(key, fallback, "a host's name or address, without a port", summary, parseHost)
}

func parseHost(text string) (string, bool) {
	bare := strings.Trim(text, "[]")
	return bare, net.ParseIP(bare) != nil || text != "" && !strings.ContainsAny(text, ":/@ ,")
}

// Address joins the values of a Host and a Port.
func Address(cfg config.Scope, host config.Setting[string], port config.Setting[int]) string {
	return net.JoinHostPort(host.Get(cfg), strconv.Itoa(port.Get(cfg)))
}

// Addresses declares a list of host:port. One with no port gets the usual one.
func Addresses(key string, usualPort int, summary string) config.Setting[[]string] {
	usual := strconv.Itoa(usualPort)
	return config.List(config.Custom(key, "", "`host:port`", summary, func(text string) (string, bool) {
		host, port, err := net.SplitHostPort(text)
		if err != nil {
			host, port = text, usual
		}
		host, ok := parseHost(host)
		number, err := strconv.ParseUint(port, 10, 16)
		return net.JoinHostPort(host, port), ok && err == nil && number > 0
	}), "localhost:"+usual)
}
