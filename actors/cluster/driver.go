package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

var (
	// ErrRefused is wrapped by the error of [Start] if no worker could give the driver's bits, for want of its protocol,
	// kernels, architecture or instruction set. A job's error wraps it if no worker has a function that the job calls.
	ErrRefused = troupe.ErrRefused
	// ErrCancelled is wrapped by the error of each job of a runtime that `troupe cancel` has stopped.
	ErrCancelled = troupe.ErrCancelled
)

// Config says where a driver finds its workers.
type Config struct {
	// Workers are their addresses, as host:port. A host with many addresses stands for them all, as they change.
	Workers []string
	// Etcd, in place of Workers, is where they have enrolled. See [WorkerConfig.Etcd].
	Etcd string
	// EtcdTLS is as [WorkerConfig.EtcdTLS].
	EtcdTLS string
	// WaitFor is how many workers must answer before Start returns, however long that takes.
	WaitFor int
	// TLS is a directory as [WriteCertificates] makes it. Without one, every address must be on loopback.
	TLS string
	// AnyUser, without TLS, trusts every user of the machine, and not only this process's.
	AnyUser bool
	// Listen is where the workers reach the driver. The default is a free
	// port of the interface that leads to them.
	Listen string
	// Advertise is the address that the workers are given, if that is another. Port 0 is the one that it listens on.
	Advertise string
	// Script says what the driver runs, for `troupe status` and the workers' logs. The default is the program's name.
	Script string
	// OwnsProcess lets Start lower the instruction set of the whole process to the best that
	// every worker has. Otherwise a worker that lacks the process's set is passed over.
	OwnsProcess bool
}

// Start starts a runtime whose jobs run on a cluster. It waits a few seconds for the workers,
// or until ctx ends, and fails with [actors.ErrNoWorkers] if none answers.
//
// The workers have their own threads and budgets, so the runtime's Threads and Workers have no
// effect, and its Memory only guides tiling.
func Start(ctx context.Context, config Config, runtime actors.Config) (*actors.Runtime, error) {
	if ctx == nil {
		return nil, troupe.ErrNilContext
	}
	if config.Script == "" && len(os.Args) > 0 {
		config.Script = filepath.Base(os.Args[0])
	}
	w := &world{config: config, greeting: newGreeting(config, runtime.Logger)}
	err := w.connect(ctx, runtime)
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
	transport    *transport
	config       Config
	stopLooking  func()
	greeting     *greeting
	capabilities *messages.Capabilities
	// driver is the name of the machine, once it has booted.
	driver atomic.Pointer[string]

	mu         sync.Mutex
	workers    []string
	setWorkers func(workers []string)
}

func (w *world) connect(ctx context.Context, runtime actors.Config) error {
	security, err := loadSecurity(w.config.TLS, w.config.AnyUser)
	if err != nil {
		return err
	}
	if err := w.findWorkers(ctx, security, runtime.Logger); err != nil {
		return err
	}
	t := &transport{security: security, log: runtime.Logger, receive: w.receive, failed: w.greeting.fail}
	address, err := listenAddress(w.config, w.listed(), security)
	if err == nil {
		err = t.listen(address)
	}
	if err != nil {
		return err
	}
	w.transport = t
	if w.capabilities, err = w.greeting.agree(ctx, t, w.Address(), w.listed); err != nil {
		return err
	}
	w.World, err = host.New(host.Config{Threads: 1, Checkpoint: runtime.Checkpoint, Logger: runtime.Logger, Forward: t.send})
	return err
}

// findWorkers returns once there is at least one address.
func (w *world) findWorkers(ctx context.Context, s *security, log zerolog.Logger) error {
	stop, err := discover(w.config, s, log, w.list)
	if err != nil {
		return err
	}
	w.stopLooking = stop
	if n := len(w.listed()); w.config.Etcd == "" && !slices.ContainsFunc(w.config.Workers, isName) && w.config.WaitFor > n {
		return fmt.Errorf("cannot wait for %d workers, since only %d are named", w.config.WaitFor, n)
	}
	exists := func(address string) bool { // as a service does not until it has a pod
		if w.config.WaitFor == 0 || !isName(address) {
			return true
		}
		_, err := hostTowards(address)
		return err == nil
	}
	if err := w.greeting.await(ctx, func(time.Duration) bool { return slices.ContainsFunc(w.listed(), exists) }); err != nil {
		return err
	}
	if len(w.listed()) == 0 {
		return noneEnrolled(w.config.Etcd)
	}
	return nil
}

func noneEnrolled(etcd string) error {
	return fmt.Errorf("%w: none has enrolled at %s; start one with `troupe worker --etcd URL`", actors.ErrNoWorkers, etcd)
}

// listenAddress checks the addresses, and chooses the driver's unless it is given.
func listenAddress(config Config, workers []string, s *security) (string, error) {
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
	host, port, err := s.checkAddress("listen on", cmp.Or(config.Advertise, config.Listen, "127.0.0.1:0"))
	switch {
	case err != nil || config.Listen != "" && !isWildcard(host):
		return config.Listen, err
	case isWildcard(host):
		return "", fmt.Errorf("workers cannot reach a driver at %s; give --advertise one of this machine's addresses", cmp.Or(config.Advertise, config.Listen))
	case far == "":
		host = "127.0.0.1"
	default:
		if host, err = hostTowards(far); err != nil {
			return "", fmt.Errorf("cannot find the way to a worker: %w; give --listen one of this machine's addresses", err)
		}
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}

// hostTowards is this machine's address on the way to another.
func hostTowards(address string) (string, error) {
	route, err := net.Dial("udp", address) // this sends nothing
	if err != nil {
		return "", err
	}
	defer route.Close()
	host, _, err := net.SplitHostPort(route.LocalAddr().String())
	return host, err
}

func (w *world) list(workers []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.workers = workers; w.setWorkers != nil {
		w.setWorkers(workers)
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

func (w *world) Address() string { return w.transport.advertised(w.config.Advertise) }

func (w *world) Script() string { return strings.ToValidUTF8(w.config.Script, "?") }

func (w *world) Capabilities() *messages.Capabilities { return w.capabilities }

func (w *world) Follow(setWorkers func(workers []string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setWorkers = setWorkers
	answered, _ := w.greeting.answers(w.workers)
	setWorkers(slices.Sorted(maps.Keys(answered))) // the others have been waited for already
	setWorkers(w.workers)
}

// Close ends whichever parts have started.
func (w *world) Close() (err error) {
	if w.stopLooking != nil {
		w.stopLooking()
	}
	if w.World != nil {
		err = w.World.Close()
	}
	if w.transport != nil {
		w.transport.close()
	}
	return err
}
