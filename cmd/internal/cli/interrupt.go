package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// grace is how long an interrupted command has to save its work.
const grace = 1800 * time.Millisecond

// interruptible returns a context that Ctrl-C or SIGTERM ends. If the process
// outlasts the grace, or gets a second signal, it exits at once.
func interruptible() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals, done := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		select {
		case <-done:
			return
		case <-signals:
			cancel()
		}
		select {
		case <-done:
			return
		case <-signals:
		case <-time.After(grace):
		}
		fmt.Fprintln(os.Stderr, "troupe: interrupted")
		os.Exit(statusInterrupted)
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(done)
		cancel()
	}
}
