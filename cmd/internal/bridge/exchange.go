package bridge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

// An exchange is one request and its reply. Its methods fail by [ndarray.Check].
type exchange struct {
	*Server
	link    *link
	request request
	reply   reply
	// received is called once the whole request has been read.
	received func()

	// memories has the request's buffers and then the reply's, and versions those of the former as they came.
	memories []*ndarray.Array
	versions []int
	operands []operand
	// sent is the elements that follow the reply.
	sent   [][]byte
	forked int
	// began is when the work began that [exchange.makeRoom] has not yet counted.
	began time.Time
}

// An operand is one of the request's arrays.
type operand struct {
	value  python.Value
	array  *ndarray.Array
	handle int
}

func must[T any](v T, err error) T {
	ndarray.Check(err)
	return v
}

// answer fails only if the connection is of no more use.
func (x *exchange) answer(ctx context.Context) error {
	x.turn.Lock()
	defer x.turn.Unlock()
	if err := x.admit(); err != nil || x.request.Op == "release" {
		return err
	}
	complete := false
	err := x.onBehalf(ctx, func() {
		x.readBuffers(func(data []byte) { ndarray.Check(x.link.receiveElements(data)) })
		complete = true
		x.received()
		x.began = time.Now()
		defer x.makeRoom()
		defer x.showProgress(x.link)()
		if x.request.Op != "close" {
			x.guest.Space().CatchUp()
		}
		x.reply.Value = x.encode(x.perform())
		x.gather()
	})
	if x.tidying.Reset(time.Second); err != nil {
		x.reply, x.sent = reply{Error: describe(err)}, nil
	}
	if !complete {
		x.reply.Error.Refusal = false
		return errors.Join(err, x.link.send(&x.reply))
	}
	return x.link.send(&x.reply, x.sent...)
}

// admit turns to the request's client, and drops what that has released.
func (x *exchange) admit() error {
	if x.current = x.clients[x.request.Client]; x.current == nil {
		return fmt.Errorf("no client %d", x.request.Client)
	}
	for _, handle := range x.request.Released {
		x.current.release(handle)
	}
	// Kept tiles go once the collector finds that nothing reads them, and it does not run in an idle process.
	x.tidying.Reset(time.Second)
	return nil
}

// onBehalf does work as one call of the program's, at the request's place.
func (x *exchange) onBehalf(ctx context.Context, work func()) error {
	x.Outcome.Places[x.request.Place] = true
	return x.th.OnBehalf(ctx, x.request.Place, func() (err error) {
		space := x.guest.Space()
		space.Hurried = x.request.Foreseen != nil
		space.Deferring = x.request.Deferred || space.Hurried
		defer space.Leave()
		defer func() { err = ndarray.Recover(recover()) }()
		space.Enter()
		work()
		return nil
	})
}

// makeRoom gives free memory back after long work, since Python is about to need some for what it does with the results.
// It gives so little that touching it again is cheap beside that work.
func (x *exchange) makeRoom() {
	const long, bytesPerSecond = 2 * time.Second, 128 << 20
	if took := time.Since(x.began); took >= long {
		x.Engine.GiveBack(int64(took.Seconds() * bytesPerSecond))
		runtime.GC() // a pool's buffers survive one collection
		debug.FreeOSMemory()
		x.began = time.Now()
	}
}

// readBuffers takes the elements that were sent.
func (x *exchange) readBuffers(fill func(data []byte)) {
	x.memories = make([]*ndarray.Array, len(x.request.Buffers))
	for i, b := range x.request.Buffers {
		if b.Handle == 0 {
			x.memories[i] = x.guest.Space().Written(must(tiles.ParseDType(b.DType)), b.Shape, fill)
		} else if b.Sent {
			x.memories[i] = x.held(b.Handle).Rewritten(fill).Memory()
		}
	}
}

// findBuffers adds the others. If one is the result of a call that has failed, the connection is still good.
func (x *exchange) findBuffers() {
	for i, b := range x.request.Buffers {
		if x.memories[i] == nil {
			x.memories[i] = x.held(b.Handle)
		}
		x.versions = append(x.versions, x.memories[i].Version())
	}
}

func (x *exchange) held(handle int) *ndarray.Array {
	v, _ := x.guest.AsArray(x.current.find(handle))
	return v.Array
}

// hold gives a buffer a handle.
func (x *exchange) hold(memory *ndarray.Array) (handle int) {
	x.serial++
	x.current.add(x.serial, x.guest.Value(memory.Value()))
	return x.serial
}

// gather computes what goes back with the reply, in one job.
func (x *exchange) gather() {
	var wanted []*ndarray.Array
	for i, b := range x.request.Buffers {
		if x.memories[i].Version() != x.versions[i] {
			if x.reply.Written = append(x.reply.Written, i); b.Sent {
				wanted = append(wanted, x.memories[i])
			}
		}
	}
	for i, b := range x.reply.Buffers {
		if b.Sent {
			wanted = append(wanted, x.memories[len(x.request.Buffers)+i])
		}
	}
	for _, d := range x.values(wanted) {
		x.sent = append(x.sent, d.Bytes())
	}
	for _, o := range x.operands {
		if o.handle != 0 && o.array.IsHinted() {
			x.current.remember(o.handle, o.array)
		}
	}
}

func describe(err error) *failure {
	e, _ := errors.AsType[*python.Exception](err)
	f := &failure{Class: e.Type().ShortName(), Refusal: e.IsRefusal()}
	if f.Message, f.Origin = e.Parts(); errors.Is(err, plans.ErrMemoryLimit) {
		f.Class = python.MemoryError.Name
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok && e.Type().Is(python.OSError) {
		number, _ := errors.AsType[syscall.Errno](path)
		f.Errno, f.Path = int(number), path.Path
	}
	return f
}
