package memory

import "github.com/troupe-array/troupe/messages"

// A Buffer is bytes that are in memory, spilled, or both. Once written it never changes.
type Buffer struct {
	// shared is set if another process is to use the memory.
	shared bool
	size   int64
	// data is nil while the buffer is spilled, or if it is empty.
	data []byte
	// refs keep the contents, and pins keep them in memory. Running
	// operations and writes to a store hold the pins.
	refs, pins int
	rank       Rank
	lost       bool
	// spilled is the buffer's number in the scratch store, or 0.
	spilled int
	// loading lists who waits for it to come back from there.
	loading []func(error)

	// owner is the usage that it counts for.
	owner *messages.Usage

	// at is its place in Pool.buffers.
	at int
	// list is the eviction list that it is in, between older and newer.
	list         *lruList
	older, newer *Buffer
}

// A Rank says how soon a buffer that is not pinned leaves memory.
type Rank uint8

const (
	// Idle buffers spill, the least recently used first.
	Idle Rank = iota
	// Expendable ones are dropped before any spills, if they have a single reference.
	Expendable
	// Awaited ones spill last, since a task that has them in hand would soon read them back.
	Awaited
)

func (b *Buffer) Size() int64 { return b.size }

// Bytes are valid while the buffer is pinned and ready. Work may call it then.
func (b *Buffer) Bytes() []byte { return b.data }

// Resident reports whether the buffer has memory, which a load may still be filling.
func (b *Buffer) Resident() bool { return b.data != nil || b.size == 0 }

// Ready reports whether the contents are in memory.
func (b *Buffer) Ready() bool { return b.Resident() && b.loading == nil }

// Lost reports whether the contents are gone for good.
func (b *Buffer) Lost() bool { return b.lost }

// An lruList runs from the least to the most recently used.
type lruList struct {
	oldest, newest *Buffer
	bytes          int64
}

func (l *lruList) push(b *Buffer) {
	b.list, b.older = l, l.newest
	if l.newest != nil {
		l.newest.newer = b
	} else {
		l.oldest = b
	}
	l.newest = b
	l.bytes += b.size
}

func (l *lruList) remove(b *Buffer) {
	if b.older != nil {
		b.older.newer = b.newer
	} else {
		l.oldest = b.newer
	}
	if b.newer != nil {
		b.newer.older = b.older
	} else {
		l.newest = b.older
	}
	b.list, b.older, b.newer = nil, nil, nil
	l.bytes -= b.size
}
