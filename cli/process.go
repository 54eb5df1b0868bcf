package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// ballast makes the collector wait for this much more garbage, so that blocks
// of input do not set it off hundreds of times a second. It is never touched,
// and so takes no memory itself.
func ballast(size int) []byte { return make([]byte, size) }

const (
	runBallast    = 4 << 20
	workerBallast = 24 << 20 // every frame from the JVM is garbage too
)

// interrupts turns the first Ctrl-C into stop, and the second into the end of
// ctx. A third is no longer caught.
func interrupts(parent context.Context) (ctx context.Context, stop <-chan struct{}, release func()) {
	ctx, cancel := context.WithCancel(parent)
	signals, stopping := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		for _, act := range []func(){func() { close(stopping) }, cancel} {
			select {
			case <-signals:
				act()
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, stopping, cancel
}
