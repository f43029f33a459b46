// Package host is the real [env.World]: this process's threads, memory, clock and disk.
package host

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/checkpoint/claim"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/format"
)

// Config describes a [World].
type Config struct {
	// Threads bounds the computation. The default is the CPUs that the process may use.
	Threads int
	// Memory is the sum of the workers' budgets. The default is half of [Memory].
	Memory int64
	// Checkpoint, if set, is the directory of the store that outlives the world.
	Checkpoint string
	// CheckpointLimit and SpillLimit are the stores' [checkpoint.Options.Limit].
	CheckpointLimit, SpillLimit int64
	Logger                      zerolog.Logger
	// Forward, if set, takes the envelopes for addresses that no machine here has.
	// It must not block.
	Forward func(address string, e *messages.Envelope)
}

// A World runs machines in this process. They share one loop of turns, one pool
// of threads, one pool of buffers and the stores.
type World struct {
	config     Config
	loop       *loop
	buffers    *buffers
	scratch    *spills
	checkpoint *store
	background sync.WaitGroup
	closing    chan struct{}
	sharing    atomic.Bool

	// machines belongs to the loop.
	machines map[string]env.Process
}

// New opens the checkpoint, if there is one, and starts the threads.
func New(config Config) (*World, error) {
	config.Threads = cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
	config.Memory = cmp.Or(config.Memory, Memory()/2)
	w := &World{config: config, closing: make(chan struct{}), machines: map[string]env.Process{}}
	if config.Checkpoint != "" {
		opened, err := checkpoint.Open(config.Checkpoint, checkpoint.Options{Logger: config.Logger, Limit: config.CheckpointLimit})
		if err != nil {
			return nil, err
		}
		w.checkpoint = &store{db: opened}
	}
	w.scratch = newSpills(config.SpillLimit)
	w.loop, w.buffers = startLoop(config.Threads), newBuffers(config.Memory)
	w.background.Go(w.keepHouse)
	return w, nil
}

// housekeepingEvery bounds how long idle memory is held, and what a power failure can undo.
const housekeepingEvery = 5 * time.Second

func (w *World) keepHouse() {
	claim.Sweep(format.TempDir())
	ticker := time.NewTicker(housekeepingEvery)
	defer ticker.Stop()
	for {
		select {
		case <-w.closing:
			return
		case <-ticker.C:
		}
		w.loop.post(w.buffers.trimIfIdle)
		if err := w.checkpoint.sync(); err != nil {
			w.config.Logger.Warn().Err(err).Msg("cannot sync the checkpoint")
		}
	}
}

// Traits implements [env.World].
func (w *World) Traits() env.Traits {
	return env.Traits{Threads: w.config.Threads, Memory: w.config.Memory, Fallible: w.config.Forward != nil}
}

// Boot implements [env.World]. The process has started when it returns.
func (w *World) Boot(address string, start func(env.Env) env.Process) {
	booted := make(chan struct{})
	w.loop.post(func() {
		w.machines[address] = start(machine{w})
		close(booted)
	})
	<-booted
}

// Call implements [env.World].
func (w *World) Call(_ string, f func()) { w.loop.post(f) }

// Deliver passes a machine an envelope from another process.
func (w *World) Deliver(address string, e *messages.Envelope) {
	w.loop.post(func() {
		if process := w.machines[address]; process != nil {
			process.Receive(e)
		}
	})
}

// Go implements [env.World].
func (*World) Go(ctx context.Context, f func(context.Context)) { go f(ctx) }

// Sleep implements [env.World].
func (*World) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Wait implements [env.World].
func (*World) Wait(ctx context.Context, done <-chan struct{}, limit time.Duration) error {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
	}
	// Work that is done is not thrown away for having been noticed late.
	select {
	case <-done:
		return nil
	default:
		return context.Cause(ctx)
	}
}

// Disks tells how full the stores are. One that has never been used has no default limit yet.
func (w *World) Disks() (checkpoint, spill *messages.Disk) {
	return w.checkpoint.disk(), w.scratch.disk()
}

// Audit reports what the machines still hold.
func (w *World) Audit() error {
	result := make(chan error)
	w.loop.post(func() {
		var err error
		for _, process := range w.machines {
			err = errors.Join(err, process.Audit())
		}
		result <- err
	})
	return <-result
}

// Close implements [env.World].
func (w *World) Close() error {
	w.stopSharing()
	close(w.closing)
	w.background.Wait()
	w.loop.post(func() {
		for _, process := range w.machines {
			process.Stop()
		}
		clear(w.machines)
	})
	w.loop.stop()
	w.buffers.close()
	w.scratch.close()
	return w.checkpoint.close()
}

// machine is the [env.Env] of every machine of a world.
type machine struct{ world *World }

func (m machine) Schedule(t env.Turn)             { m.world.loop.turns.Push(t) }
func (m machine) WhenIdle(f func())               { m.world.loop.idle.Push(f) }
func (m machine) After(d time.Duration, f func()) { m.world.loop.after(d, f) }
func (m machine) Do(work *env.Work)               { m.world.loop.started = append(m.world.loop.started, work) }
func (m machine) Now() time.Duration              { return time.Since(m.world.loop.epoch) }
func (machine) NewBrake() env.Brake               { return &brake{} }
func (machine) Random() uint64                    { return rand.Uint64() }
func (m machine) Allocate(size int) []byte        { return m.world.buffers.allocate(size, false) }
func (m machine) AllocateShared(size int) []byte  { return m.world.buffers.allocate(size, true) }
func (m machine) Free(buffer []byte)              { m.world.buffers.free(buffer) }
func (m machine) Scratch() env.Store              { return m.world.scratch }

func (m machine) Divide(items, grain int, run func(lo, hi int)) {
	m.world.loop.divide(items, grain, run)
}

func (m machine) Expect(memory []byte) { m.world.loop.expect(memory) }

func (m machine) Await(start func(done func())) {
	done := make(chan struct{})
	m.world.loop.post(func() { start(func() { close(done) }) })
	<-done
}

func (m machine) Send(address string, e *messages.Envelope) {
	if process := m.world.machines[address]; process != nil {
		process.Receive(e)
	} else if m.world.config.Forward != nil {
		m.world.config.Forward(address, e)
	}
}

func (m machine) Checkpoint() env.Store {
	if m.world.checkpoint == nil {
		return nil
	}
	return m.world.checkpoint
}
