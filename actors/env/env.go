// Package env is the only door between troupe's actors and the world.
//
// The actors start no goroutine, read no clock and touch no disk or network:
// they ask an [Env]. The embedded runtime and the simulator differ only in the
// [World] that they supply.
//
// A machine does one thing at a time. Its turns and callbacks never overlap,
// and only they may call its Env. Work alone runs beside them.
//
// Seam: for packages sim and cluster.
package env

import (
	"context"
	"time"

	"github.com/troupe-array/troupe/messages"
)

// A World holds the machines of one runtime.
type World interface {
	// Traits describes the machines.
	Traits() Traits
	// Boot adds a machine and runs start on it, again each time that it restarts.
	Boot(address string, start func(Env) Process)
	// Call runs f on a machine, now or soon. Calls from one goroutine keep their order.
	Call(address string, f func())
	// Go runs f beside the caller. It may block only in Wait and Sleep, with the context that it is given.
	Go(ctx context.Context, f func(context.Context))
	// Wait blocks until it has received from done, ctx has ended, or limit has
	// passed. A limit of 0 is none.
	Wait(ctx context.Context, done <-chan struct{}, limit time.Duration) error
	// Sleep blocks until d has passed or ctx has ended. Unlike a long Wait, it is never taken for a hang.
	Sleep(ctx context.Context, d time.Duration) error
	// Close stops every machine, and waits for its work.
	Close() error
}

// Traits are the facts about a [World] that a runtime adapts to.
type Traits struct {
	// Threads and Memory are what the workers may use between them, unless the user says.
	Threads int
	Memory  int64
	// Fallible workers fail on their own, and share no memory with the driver.
	Fallible bool
	// Replayable worlds cannot have the garbage collector decide when things happen.
	Replayable bool
}

// A Cluster is a [World] whose workers are other processes. A runtime boots only its driver there.
type Cluster interface {
	// Address is where the workers reach the driver.
	Address() string
	// Capabilities are what the driver and its first workers have agreed on.
	Capabilities() *messages.Capabilities
	// Script says what the driver runs, for people.
	Script() string
	// Follow calls setWorkers with the workers' addresses, now and whenever they change.
	// The first jobs wait for those of the first call.
	Follow(setWorkers func(workers []string))
}

// A Witness is a [World] that is shown all that leaves the runtime: every
// gathered array, and every array written to a file.
type Witness interface {
	// Witness borrows data. Names are for people, and need not be unique.
	Witness(name string, data []byte)
}

// A Divider is a [World] whose idle threads help any goroutine, as they help work.
type Divider interface {
	// Divide is as [Env]'s.
	Divide(items, grain int, run func(lo, hi int))
}

// A Sharer is a [World] whose workers can leave a part of their budgets to the rest of their process.
type Sharer interface {
	// ShareWithHeap has the Go heap count against the budgets from now on.
	ShareWithHeap()
	// GiveBack returns up to so many bytes of free buffers to the system.
	GiveBack(bytes int64)
}

// Crowded is the [Env] of a [Sharer].
type Crowded interface {
	// Crowding is the share of each budget that the heap takes now, up to three quarters.
	Crowding() float64
}

// A Lender is an [Env] that has memory which the process of a foreign function can map.
type Lender interface {
	// AllocateShared is as Allocate, and Free takes its memory back too.
	AllocateShared(size int) []byte
}

// A Storefront is an [Env] that simulates an object store.
type Storefront interface {
	// HasEveryFile reports whether all files are to be taken for the store's.
	HasEveryFile() bool
	// Request is for work that has set Awaits to call. It reads or writes as the store's client would.
	Request(write bool, do func() error) error
}

// Env is one machine's view of its [World].
type Env interface {
	// Schedule has the turn taken once, later.
	Schedule(Turn)
	// WhenIdle calls f once no turn is waiting.
	WhenIdle(f func())
	// After calls f once d has passed.
	After(d time.Duration, f func())
	// Now is the time since the start of the [World]. It is for measuring: timeouts count calls of After.
	Now() time.Duration
	// Do starts work.
	Do(*Work)
	// Divide is for work to call. It has run cover the items in ranges of at least
	// grain, some perhaps on idle threads, and returns when all have ended. Run must not panic.
	Divide(items, grain int, run func(lo, hi int))
	// Expect is for work to call too. It names memory that the work will soon divide evenly, so that
	// idle threads may fetch their parts of it into their caches.
	Expect(memory []byte)
	// Await is the last method that work may call, if it has set Awaits. It calls start on the
	// machine, and blocks until done has been called there, once, or the world has closed.
	Await(start func(done func()))
	// NewBrake returns a brake that is off.
	NewBrake() Brake
	// Send offers an envelope, which must not change afterwards, to the network.
	Send(address string, e *messages.Envelope)
	// Random returns 64 random bits.
	Random() uint64

	// Allocate returns memory that is aligned to 64 bytes and not zeroed.
	Allocate(size int) []byte
	// Free takes back exactly what Allocate returned.
	Free([]byte)

	// Scratch is the store for spilled tiles, which need not outlive the machine.
	Scratch() Store
	// Checkpoint is the store that outlives the runtime, or nil if there is none.
	Checkpoint() Store
}

// A Process is the actors of one machine.
type Process interface {
	// Receive takes an envelope from the network.
	Receive(*messages.Envelope)
	// Audit reports what the process still holds. Once every job has ended, every
	// array is released and the network has settled, that should be nothing.
	Audit() error
	// Stop ends the actors, and frees their memory as their work ends.
	Stop()
}

// A Drainer is a [Process] that can leave in good order.
type Drainer interface {
	// Drain calls done once the process can stop at little cost to the others.
	Drain(done func())
}

// A Brake lets a machine pause one piece of work.
type Brake interface {
	Set(on bool)
	// Holding reports whether the work waits in Yield.
	Holding() bool
	// Yield is for the work to call. It waits until the brake is off, or ctx has ended.
	Yield(ctx context.Context)
}

// A Turn delivers one message to one actor.
type Turn interface {
	// Take returns the actor's panic, if there was one, which its supervisor is told of too.
	Take() error
	// Fail takes the turn as if the actor panicked on its message. It reports
	// false, and does nothing, if the message is one of the actor system's.
	Fail(reason string) bool
	// Describe names the kind of the actor, and of the message that is next.
	Describe() (actor, message string)
}

// Work is a computation, or a wait for a disk, that runs beside the actors.
type Work struct {
	// Label says what the work does, for people.
	Label string
	// Compute puts the work in the bounded pool of threads.
	Compute bool
	// Brief work is too short to be kept waiting for other work, or to wake a thread for.
	Brief bool
	// Overtaking work starts at once, on a thread beyond the pool. The caller pauses other work to make up for it.
	Overtaking bool
	// Awaits is set if the work may call [Env.Await].
	Awaits bool
	// Operations and Bytes are its rough size, for modelled costs.
	Operations float64
	Bytes      int64
	// Run must not panic.
	Run func()
	// Done is called on the machine after Run.
	Done func(Span)
}

// A Span is when some work ran, from the start of its [World].
type Span struct{ Start, End time.Duration }

// Elapsed is how long the work took.
func (s Span) Elapsed() time.Duration { return s.End - s.Start }

// A Key names a stored tile.
type Key struct {
	// Name stands for the tile's array, in 1 to 255 bytes.
	Name  string
	Index int
}

// A Record is a tile's bytes under its key.
type Record struct {
	Key  Key
	Data []byte
	// Label says what the array is, for people.
	Label string
	// Lasting arrays are worth keeping after their job has ended.
	Lasting bool
}

// A Store keeps tiles. It is safe for concurrent use. Its methods block, so
// actors call them only in [Work].
type Store interface {
	Put(records ...Record) error
	// Get fails unless it fills into with exactly the bytes that were put.
	Get(key Key, into []byte) error
	// List returns the indices that are stored under a name.
	List(name string) ([]int, error)
	Delete(keys ...Key) error
}
