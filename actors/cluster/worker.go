package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"
	"google.golang.org/grpc"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
)

// machineName is the worker's name within its process. No peer has it for an address.
const machineName = "worker"

// WorkerConfig describes a [Worker]. Only Listen is required.
type WorkerConfig struct {
	// Listen is its address, as host:port. Port 0 is any that is free.
	Listen string
	// TLS is a directory as [WriteCertificates] makes it. Without one, every address must be on loopback.
	TLS string
	// AnyUser, without TLS, trusts every user of the machine, and not only this process's.
	AnyUser bool
	// Etcd is where it enrols, for drivers to find: URLs of one etcd, between commas.
	// A path, as in http://host:2379/night, names one of several clusters.
	// The variables TROUPE_ETCD_USER and TROUPE_ETCD_PASSWORD may hold a login.
	Etcd string
	// EtcdTLS is a directory with the ca.pem of an https etcd, and the cert.pem and key.pem to show it, if any.
	// The default is the cluster's own, beside the system's authorities.
	EtcdTLS string
	// Advertise is the address that it enrols under. The default is the one that it listens on.
	Advertise string

	// Threads bounds the tasks that run at once. The default is the CPUs that the process may use.
	Threads int
	// Memory is the budget in bytes that all its jobs share. The default is half of what the machine or cgroup allows.
	Memory int64
	// Checkpoint is a directory to store tiles in, which spares computing them again after a restart.
	Checkpoint string
	// CheckpointSize caps that store, which evicts what was used longest ago, and SpillSize caps the tiles that do not
	// fit in memory. Each is in bytes, and by default half of the room that its disk has when the store is opened.
	CheckpointSize, SpillSize int64
	// DataRoot is the directory under which it opens jobs' files itself. Drivers stream all other files.
	DataRoot string
	// DataURLs are those under which it reads stores itself, with its own credentials, if package stores is imported.
	// One that is only a scheme, as "s3://", allows all of it.
	DataURLs []string

	// Metrics, if set, is an address at which it serves /healthz, and /metrics for Prometheus.
	Metrics string
	// Logger receives its events. The zero value is silent.
	Logger zerolog.Logger
	// OwnsProcess lets it switch the instruction set of the whole process, for drivers that have a lower one,
	// and raise GOMAXPROCS, so that its tasks never keep the network waiting.
	OwnsProcess bool
}

// A Worker runs its share of the jobs of any number of drivers, in turn or at once.
type Worker struct {
	address   string
	world     *host.World
	actors    *worker.Process
	transport *transport
	jobs      loader
	metrics   *http.Server
	// serving is set while the actors can take envelopes.
	serving atomic.Bool

	// These do their work once. drain returns a channel that is closed when it has.
	withdraw func()
	drain    func() <-chan struct{}
	close    func() error
	closed   chan struct{}
}

// StartWorker starts a worker, which the caller must close or shut down.
func StartWorker(config WorkerConfig) (*Worker, error) {
	w := &Worker{withdraw: func() {}, closed: make(chan struct{})}
	w.drain, w.close = sync.OnceValue(w.startDraining), sync.OnceValue(w.stop)
	if err := w.start(config); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (c *WorkerConfig) check(s *security) error {
	if c.Threads < 0 || c.Memory < 0 {
		return fmt.Errorf("threads (%d) and memory (%d) cannot be negative", c.Threads, c.Memory)
	}
	for _, size := range []int64{c.CheckpointSize, c.SpillSize} {
		if size != 0 && size < checkpoint.LeastLimit {
			return fmt.Errorf("a store cannot work in %d bytes; give it %d MiB or more", size, checkpoint.LeastLimit>>20)
		}
	}
	if c.CheckpointSize != 0 && c.Checkpoint == "" {
		return errors.New("--checkpoint-size needs --checkpoint")
	}
	for _, address := range []string{c.Listen, cmp.Or(c.Metrics, c.Listen)} {
		if _, _, err := s.checkAddress("listen on", address); err != nil {
			return err
		}
	}
	host, _, err := s.checkAddress("advertise", cmp.Or(c.Advertise, c.Listen))
	if err == nil && c.Etcd != "" && isWildcard(host) {
		err = fmt.Errorf("drivers cannot reach a worker at %s; give --advertise one of this machine's addresses", c.Listen)
	}
	return err
}

func (w *Worker) start(config WorkerConfig) error {
	security, err := loadSecurity(config.TLS, config.AnyUser)
	if err != nil {
		return err
	}
	if err := config.check(security); err != nil {
		return err
	}
	t := &transport{security: security, log: config.Logger, receive: w.receive}
	t.calls = []grpc.MethodDesc{unary(statusMethod, w.serveStatus), unary(cancelMethod, w.serveCancel)}
	w.transport = t
	if err := w.jobs.open(config.DataRoot, config.DataURLs); err != nil {
		return err
	}
	if err := t.listen(config.Listen); err != nil {
		return err
	}
	w.address = t.advertised(config.Advertise)
	if err := w.boot(config); err != nil {
		return err
	}
	if config.Metrics != "" {
		if err := w.serveMetrics(config.Metrics); err != nil {
			return err
		}
	}
	if config.Etcd != "" {
		r, err := openRegistry(config.Etcd, config.EtcdTLS, security, config.Logger)
		if err == nil {
			err = r.enrol(w.address)
		}
		if err != nil {
			return err
		}
		w.withdraw = sync.OnceFunc(r.close)
	}
	traits := w.world.Traits()
	config.Logger.Info().Str("address", w.address).Int("threads", traits.Threads).Int64("memory", traits.Memory).
		Bool("tls", config.TLS != "").Msg("listening")
	return nil
}

func (w *Worker) boot(config WorkerConfig) (err error) {
	w.world, err = host.New(host.Config{
		Threads: config.Threads, Memory: config.Memory, Checkpoint: config.Checkpoint,
		CheckpointLimit: cmp.Or(config.CheckpointSize, checkpoint.HalfTheRoom), SpillLimit: cmp.Or(config.SpillSize, checkpoint.HalfTheRoom),
		Logger: config.Logger, Forward: w.transport.send,
	})
	if err != nil {
		return err
	}
	traits, capabilities := w.world.Traits(), ownCapabilities(config.OwnsProcess)
	capabilities.Threads, capabilities.Memory, capabilities.Checkpoint = int32(traits.Threads), traits.Memory, config.Checkpoint != ""
	if w.jobs.instructionSets = capabilities.InstructionSets; config.OwnsProcess {
		// Go lets a goroutine that computes keep its processor for 10 ms. The system does not.
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 2*traits.Threads+1))
	}
	w.world.Boot(machineName, func(e env.Env) env.Process {
		w.actors = worker.Start(e, worker.Config{
			Capabilities: capabilities, Threads: traits.Threads, Memory: traits.Memory, Logger: config.Logger, Load: w.jobs.load,
			Payloads: &w.transport.pool,
		})
		return w.actors
	})
	w.serving.Store(true)
	return nil
}

func (w *Worker) receive(e *messages.Envelope) {
	if w.serving.Load() {
		w.world.Deliver(machineName, e)
	}
}

// Address is the one that the worker advertises, or else listens on.
func (w *Worker) Address() string { return w.address }

// Shutdown drains the worker and closes it. It joins no more drivers, sees the jobs under way
// through, and hands its kept arrays on. If ctx ends first, the other workers compute what they miss.
func (w *Worker) Shutdown(ctx context.Context) error {
	if ctx == nil {
		return troupe.ErrNilContext
	}
	defer context.AfterFunc(ctx, func() {
		w.drain()
		w.world.Call(machineName, w.actors.Hurry)
	})()
	select {
	case <-w.drain():
	case <-w.closed:
	}
	return w.Close()
}

func (w *Worker) startDraining() <-chan struct{} {
	w.transport.log.Info().Msg("draining")
	drained := make(chan struct{})
	w.world.Call(machineName, func() { w.actors.Drain(func() { close(drained) }) })
	go w.withdraw()
	return drained
}

// Close stops the worker at once, which its drivers take for a crash. Closing again does nothing.
func (w *Worker) Close() error { return w.close() }

// stop ends whichever parts have started.
func (w *Worker) stop() (err error) {
	w.serving.Store(false)
	close(w.closed)
	w.withdraw()
	if w.metrics != nil {
		err = w.metrics.Close()
	}
	if w.address != "" {
		w.transport.close()
	}
	if w.world != nil {
		err = errors.Join(err, w.world.Close())
	}
	return errors.Join(err, w.jobs.root.close())
}
