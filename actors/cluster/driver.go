package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

// ErrRefused is wrapped by the error of [Start] if a worker could not give the driver's bits: it has
// another protocol version, release or architecture, or has registered other functions.
var ErrRefused = troupe.ErrRefused

// Config says where a driver finds its workers.
type Config struct {
	// Workers are their addresses, as host:port.
	Workers []string
	// Etcd, in place of Workers, is where they have enrolled. See [WorkerConfig.Etcd].
	Etcd string
	// TLS is a directory as [WriteCertificates] makes it. Without one, every address must be on loopback.
	TLS string
	// AnyUser, without TLS, trusts every user of the machine, and not only this process's.
	AnyUser bool
	// Listen is where the workers reach the driver. The default is a free
	// port of the interface that leads to them.
	Listen string
}

// Start starts a runtime whose jobs run on a cluster. It waits a few seconds for the workers,
// or until ctx ends, and fails with [actors.ErrNoWorkers] if none answers.
//
// The workers have their own threads and budgets, so the runtime's Threads and Workers have no
// effect, and its Memory only guides tiling. OnTask is not called.
func Start(ctx context.Context, config Config, runtime actors.Config) (*actors.Runtime, error) {
	if ctx == nil {
		return nil, troupe.ErrNilContext
	}
	if (len(config.Workers) == 0) == (config.Etcd == "") {
		return nil, errors.New("a cluster needs either its workers' addresses or the URL of an etcd")
	}
	w := &world{greeting: newGreeting()}
	err := w.connect(ctx, config, runtime)
	if err == nil {
		runtime.World = w
		var rt *actors.Runtime
		if rt, err = actors.Start(runtime); err == nil {
			return rt, nil
		}
	}
	return nil, errors.Join(err, w.Close())
}

// A world is a driver's process, and the network beyond it. It implements [env.Cluster].
type world struct {
	*host.World
	transport *transport
	registry  *registry
	greeting  *greeting
	terms     *messages.Terms
	// driver is the name of the machine, once it has booted.
	driver atomic.Pointer[string]

	mu      sync.Mutex
	workers []string
	seat    func(workers []string)
}

func (w *world) connect(ctx context.Context, config Config, runtime actors.Config) error {
	security, err := loadSecurity(config.TLS, config.AnyUser)
	if err != nil {
		return err
	}
	if err := w.findWorkers(ctx, config, security); err != nil {
		return err
	}
	t := &transport{security: security, log: runtime.Logger, receive: w.receive, failed: w.greeting.fail}
	address, err := listenAddress(config.Listen, w.listed(), security)
	if err == nil {
		err = t.listen(address)
	}
	if err != nil {
		return err
	}
	w.transport = t
	if w.terms, err = w.greeting.agree(ctx, t, w.listed); err != nil {
		return err
	}
	w.World, err = host.New(host.Config{Threads: 1, Checkpoint: runtime.Checkpoint, Logger: runtime.Logger, Forward: t.send})
	return err
}

// findWorkers returns once there is at least one address.
func (w *world) findWorkers(ctx context.Context, config Config, s *security) error {
	if config.Etcd == "" {
		// In order, so that a resumed job gives each worker the tiles that it has stored.
		w.list(slices.Compact(slices.Sorted(slices.Values(config.Workers))))
		return nil
	}
	r, err := openRegistry(config.Etcd, s)
	if err == nil {
		err = r.watch(w.list)
	}
	if err != nil {
		return err
	}
	w.registry = r
	if err := w.greeting.await(ctx, func(time.Duration) bool { return len(w.listed()) > 0 }); err != nil {
		return err
	}
	if len(w.listed()) == 0 {
		return fmt.Errorf("%w: none has enrolled at %s; start one with `troupe worker --etcd URL`", actors.ErrNoWorkers, config.Etcd)
	}
	return nil
}

// listenAddress checks the workers' addresses, and chooses the driver's unless it is given.
func listenAddress(given string, workers []string, s *security) (string, error) {
	far := ""
	for _, address := range workers {
		host, _, err := s.checkAddress("connect to", address)
		if err != nil {
			return "", err
		}
		if !access.IsLoopback(host) {
			far = cmp.Or(far, address)
		}
	}
	if host, _, err := splitAddress(given); err == nil && isWildcard(host) {
		return "", fmt.Errorf("workers cannot reach a driver at %s; name one of this machine's addresses", given)
	}
	if given != "" || far == "" {
		return cmp.Or(given, "127.0.0.1:0"), nil
	}
	route, err := net.Dial("udp", far) // this sends nothing
	if err != nil {
		return "", fmt.Errorf("cannot find the way to a worker: %w", err)
	}
	defer route.Close()
	host, _, err := net.SplitHostPort(route.LocalAddr().String())
	return net.JoinHostPort(host, "0"), err
}

func (w *world) list(workers []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.workers = workers; w.seat != nil {
		w.seat(workers)
	}
}

func (w *world) listed() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.workers
}

func (w *world) receive(e *messages.Envelope) {
	if driver := w.driver.Load(); driver != nil {
		w.Deliver(*driver, e)
	} else {
		w.greeting.hear(e)
	}
}

func (w *world) Boot(address string, start func(env.Env) env.Process) {
	w.World.Boot(address, start)
	w.driver.Store(&address)
}

func (w *world) Address() string { return w.transport.address() }

func (w *world) Terms() *messages.Terms { return w.terms }

func (w *world) Follow(seat func(workers []string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seat = seat
	seat(w.workers)
}

// Close ends whichever parts have started.
func (w *world) Close() (err error) {
	w.registry.close()
	if w.World != nil {
		err = w.World.Close()
	}
	if w.transport != nil {
		w.transport.close()
	}
	return err
}
