package ndarray

import (
	"cmp"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const (
	// A buffer of under leastSpilled bytes takes less than its headers do.
	leastSpilled = 256
	// One of under alwaysTracked is worth tracking only once memory begins to fill.
	alwaysTracked = 4 << 10
	// Those of under packedBytes spill together, in packs of about packBytes, since a source for each would take too much.
	packedBytes, packBytes = 32 << 10, 256 << 10
)

// A ledger keeps resident memory within the terms.
type ledger struct {
	// held is the bytes that were live at the last count, and all that have been allocated since.
	held int
	// grown is what has been allocated since the engine was last told.
	grown int
	// unswept is what has been allocated since the ledger last had garbage collected, and unforgotten since [Space.forget].
	unswept, unforgotten int
	// tracked has the resident buffers that could spill, and some that no longer can.
	tracked []weak.Pointer[buffer]
	// snapshots is the bytes that expressions hold, and collected what it was after the last collection.
	snapshots *atomic.Int64
	collected int
	mapped    *mappings
}

// hold counts new memory.
func (s *Space) hold(bytes int) {
	s.unswept, s.unforgotten = s.unswept+bytes, s.unforgotten+bytes
	if s.held, s.grown = s.held+bytes, s.grown+bytes; s.grown > s.terms.Memory/8 && s.terms.Grown != nil {
		s.grown = 0
		s.terms.Grown()
	}
}

func (s *Space) track(b *buffer) {
	if b.lastRead = s.reads; b.tracked || len(b.data) < alwaysTracked && s.held < s.terms.Memory/4 {
		return
	}
	if len(s.tracked) == cap(s.tracked) {
		s.tracked = slices.DeleteFunc(s.tracked, func(p weak.Pointer[buffer]) bool { return p.Value() == nil })
		s.tracked = slices.Grow(s.tracked, len(s.tracked))
	}
	b.tracked, s.tracked = true, append(s.tracked, weak.Make(b))
}

// relieve spills the buffers that were used longest ago, if more than so many bytes may be held.
// No operation may be writing to a buffer.
func (s *Space) relieve(most int) {
	if s.held <= most {
		return
	}
	s.spareRooms, s.spareBytes, s.held = [classes][][]byte{}, 0, 0
	s.sweep()
	s.mapped.undoUnused()
	var live []*buffer
	s.tracked = slices.DeleteFunc(s.tracked, func(p weak.Pointer[buffer]) bool {
		b := p.Value()
		if b == nil {
			return true
		}
		if b.tracked = b.file == nil && len(b.data) >= leastSpilled; b.tracked {
			live, s.held = append(live, b), s.held+len(b.data)
		}
		return !b.tracked
	})
	slices.SortFunc(live, func(a, b *buffer) int { return cmp.Compare(a.lastRead, b.lastRead) })
	var pack []*buffer
	for packed := 0; s.held-packed > most/4*3; live = live[1:] {
		switch b := live[0]; {
		case b.spilled != nil:
			s.evict(b)
		case b.bytes() >= packedBytes:
			b.spilled = must(format.Stash(b.dense()))
			s.evict(b)
		default:
			if pack, packed = append(pack, b), packed+b.bytes(); packed >= packBytes {
				s.spillTogether(pack)
				pack, packed = pack[:0], 0
			}
		}
	}
	if len(pack) > 0 {
		s.spillTogether(pack)
	}
}

func (s *Space) spillTogether(pack []*buffer) {
	bytes := make([]byte, 0, packBytes+packedBytes)
	for _, b := range pack {
		b.packedAt, bytes = len(bytes), append(bytes, b.data...)
	}
	source := must(format.Stash(tiles.Wrap(bytes, len(bytes))))
	for _, b := range pack {
		b.spilled = source
		s.evict(b)
	}
}

// evict takes the memory of a buffer that has a spilled copy.
func (s *Space) evict(b *buffer) {
	if b.frozen {
		b.value = expr.Array{}
	}
	// A loan may still show the memory, so it is not used again.
	s.held, b.data, b.room, b.frozen = s.held-len(b.data), nil, nil, false
}

// sweep collects garbage, so that it is used again and not spilled, unless the program holds so many objects that this would cost more.
func (s *Space) sweep() {
	scanned := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	if metrics.Read(scanned); s.unswept >= int(scanned[0].Value.Uint64()) {
		s.unswept = 0
		runtime.GC()
	}
}

// readBack keeps the spilled copy, which stays good until the buffer is written.
func (s *Space) readBack(b *buffer) {
	s.allocate(b)
	region, into := tiles.Whole(b.memoryShape()...), b.dense()
	if size := b.bytes(); size < packedBytes {
		region, into = tiles.Extent{Lo: []int{b.packedAt}, Hi: []int{b.packedAt + size}}, tiles.Wrap(b.data, size)
	}
	if err := b.spilled.ReadRegion(region, into); err != nil {
		s.deallocate(b)
		Check(err)
	}
}

// constant is an expression of values that will not change. They go to disk once expressions hold many.
func (s *Space) constant(d *tiles.Dense) (x expr.Array, inMemory bool) {
	size, most := len(d.Bytes()), s.terms.Memory/2
	if size <= literalBytes {
		return expr.FromDense(d), true
	}
	if s.snapshots == nil {
		s.snapshots = new(atomic.Int64)
	}
	if int(s.snapshots.Load())+size > most {
		// The count falls only once the collector has run.
		if s.collected += size; s.collected > most {
			s.collected = 0
			runtime.GC()
		}
		return expr.FromSource(must(format.Stash(d))), false
	}
	total := s.snapshots
	total.Add(int64(size))
	runtime.AddCleanup(d, func(size int64) { total.Add(-size) }, int64(size))
	return expr.FromSource(format.InMemory(d)), true
}
