package memory

import (
	"fmt"
	"iter"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
)

// A Machine is the part of an Env that a pool uses. It may also be an [env.Lender], and [env.Crowded].
type Machine interface {
	Allocate(size int) []byte
	Free([]byte)
	Scratch() env.Store
}

// Config describes a pool.
type Config struct {
	Machine Machine
	Runner  troupe.Runner
	Logger  zerolog.Logger
	Budget  int64
	// Incarnation tells the pool's spills from those of earlier pools.
	Incarnation uint64
	// Freed is told of each buffer that has lost its last reference and its last pin.
	Freed func(*Buffer)
	// StoreFailed is told of each spill that could not be written.
	StoreFailed func(env.Store, error)
}

// A Pool keeps buffers inside a budget.
type Pool struct {
	config     Config
	used, peak int64
	// room is the part of the budget that the rest of the process has not crowded out. It is at least a quarter.
	room    int64
	buffers []*Buffer
	// Unpinned buffers in memory are spare if they can be dropped, warm if they are awaited, and else cold.
	spare, cold, warm lruList

	// spilling is the bytes that writes under way will free.
	spilling int64
	spills   int
	spillErr error
	// garbage has the keys of spilled buffers that have since been freed.
	garbage  []env.Key
	deleting bool
}

func NewPool(config Config) *Pool { return &Pool{config: config, room: config.Budget} }

func (p *Pool) Budget() int64 { return p.config.Budget }
func (p *Pool) Used() int64   { return p.used }
func (p *Pool) Peak() int64   { return p.peak }

// Live yields the buffers whose contents somebody keeps.
func (p *Pool) Live() iter.Seq[*Buffer] {
	return func(yield func(*Buffer) bool) {
		for _, b := range p.buffers {
			if !b.lost && b.refs > 0 && !yield(b) {
				return
			}
		}
	}
}

// Fits reports whether need more bytes are within the budget as it stands.
func (p *Pool) Fits(need int64) bool { return p.used+need <= p.room }

// Check is Fits for an operation that takes total bytes, and lacks need of them. Its error
// says that waiting will not help: the budget is too small, or a spill has failed.
func (p *Pool) Check(need, total int64) (fits bool, err error) {
	if p.used+need > min(p.Budget()/2, p.room) {
		p.measureRoom(total)
	}
	if total > p.Budget() {
		return false, fmt.Errorf("%w: a task needs %d bytes at once, and the budget is %d; give --memory, so that the plan is made to fit it, or raise it",
			plans.ErrMemoryLimit, total, p.Budget())
	}
	if fits = p.Fits(need); !fits {
		err = p.spillErr
	}
	p.spillErr = nil
	return fits, err
}

// measureRoom finds how much of the budget is the pool's now. An operation of so many bytes gets them in any case.
func (p *Pool) measureRoom(least int64) {
	p.room = p.Budget()
	if crowded, ok := p.config.Machine.(env.Crowded); ok {
		p.room = max(p.Budget()-int64(crowded.Crowding()*float64(p.Budget())), least)
	}
}

// Allocate returns a pinned buffer that counts for owner. The caller has made room.
// With shared, another process can map it.
func (p *Pool) Allocate(size int64, owner *messages.Usage, shared bool) *Buffer {
	b := &Buffer{size: size, shared: shared, pins: 1, owner: owner, at: len(p.buffers)}
	p.buffers = append(p.buffers, b)
	p.back(b)
	return b
}

// back gives a buffer memory.
func (p *Pool) back(b *Buffer) {
	if b.size > 0 {
		if lender, lends := p.config.Machine.(env.Lender); lends && b.shared {
			b.data = lender.AllocateShared(int(b.size))
		} else {
			b.data = p.config.Machine.Allocate(int(b.size))
		}
		p.Reserve(b.size)
		b.owner.HeldBytes += b.size
		b.owner.PeakBytes = max(b.owner.PeakBytes, b.owner.HeldBytes)
	}
}

func (p *Pool) unback(b *Buffer) {
	if b.data != nil {
		p.config.Machine.Free(b.data)
		b.data = nil
		p.used -= b.size
		b.owner.HeldBytes -= b.size
	}
}

// Reserve counts memory that is not in a buffer, or with a negative size, ends that.
func (p *Pool) Reserve(size int64) {
	p.used += size
	p.peak = max(p.peak, p.used)
}

func (p *Pool) Retain(b *Buffer)  { b.refs++; p.file(b) }
func (p *Pool) Release(b *Buffer) { b.refs--; p.file(b) }
func (p *Pool) Pin(b *Buffer)     { b.pins++; p.file(b) }
func (p *Pool) Unpin(b *Buffer)   { b.pins--; p.file(b) }

func (p *Pool) SetRank(b *Buffer, rank Rank) {
	if b.rank != rank {
		b.rank = rank
		p.file(b)
	}
}

// file puts a buffer where its counts say that it belongs.
func (p *Pool) file(b *Buffer) {
	if b.list != nil {
		b.list.remove(b)
	}
	switch {
	case b.pins < 0 || b.refs < 0:
		panic(fmt.Sprintf("a tile has %d pins and %d refs", b.pins, b.refs))
	case b.pins > 0:
	case b.refs == 0:
		p.free(b)
	case b.data == nil:
	case b.rank == Expendable && b.refs == 1:
		p.spare.push(b)
	case b.rank == Awaited:
		p.warm.push(b)
	default:
		p.cold.push(b)
	}
}

func (p *Pool) free(b *Buffer) {
	p.lose(b)
	last := p.buffers[len(p.buffers)-1]
	p.buffers[b.at], last.at = last, b.at
	p.buffers[len(p.buffers)-1] = nil
	p.buffers = p.buffers[:len(p.buffers)-1]
	p.config.Freed(b)
	p.config.Runner.EndStepSoon()
}

// lose discards a buffer's contents.
func (p *Pool) lose(b *Buffer) {
	p.unback(b)
	if b.spilled != 0 {
		p.garbage = append(p.garbage, p.key(b))
	}
	b.lost, b.spilled = true, 0
}

// Abandon frees all the memory, whatever the counts say. Spilled buffers go with the scratch store.
func (p *Pool) Abandon() {
	for _, b := range p.buffers {
		p.unback(b)
	}
	p.buffers = nil
}

// Audit reports what is still held.
func (p *Pool) Audit() error {
	pins := 0
	for _, b := range p.buffers {
		pins += b.pins
	}
	if len(p.buffers) > 0 || p.used != 0 {
		return fmt.Errorf("%d tiles are still held, with %d bytes and %d pins", len(p.buffers), p.used, pins)
	}
	return nil
}
