package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/cmd/internal/runs"
)

// grace is how long an interrupted command has to save its work.
const grace = 1800 * time.Millisecond

// endsGracefully is set by a command for which a signal is the usual end, and which keeps its own time.
var endsGracefully atomic.Bool

// interruptible returns a context that Ctrl-C or SIGTERM ends. If the process
// gets a second signal, or outlasts the grace with no model to clean up after, it exits at once.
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
		for waiting := true; waiting; {
			select {
			case <-done:
				return
			case <-signals:
				waiting = false
			case <-time.After(grace):
				waiting = runs.Held() || endsGracefully.Load()
			}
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
