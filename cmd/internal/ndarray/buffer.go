package ndarray

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A buffer is the elements that an array and its views share.
type buffer struct {
	// data is set while the buffer is resident, and room is the memory around it if that can be used again.
	data, room []byte
	// file is set if data is a mapping of it.
	file    *format.ScratchArray
	pending *pending
	// spilled is a copy of data or, for a small buffer, a vector of bytes that has one from packedAt on.
	spilled  *format.Source
	packedAt int
	// value, if set, is the elements in the buffer's own shape. It is all that a lazy buffer has.
	value expr.Array
	// annotation is what a file said of the array, which only expressions know how to pass on.
	annotation *expr.Annotation

	shape []int
	order Order
	size  int
	dtype tiles.DType
	// frozen means that expressions read data, so that it must be copied before it changes.
	frozen bool
	// pinned means that views have other dtypes, which no expression could show.
	pinned  bool
	tracked bool

	// holders counts arrays, and readers the pending buffers and the loans that would see a write.
	holders, readers int
	// serial orders buffers alike in every run.
	serial, version, lastRead int
	// touches counts the small operations that have used it while it was lazy, and writes those that changed it.
	touches, writes int

	dims [inlineRank]int
	tiny [8]uint64
}

func (b *buffer) bytes() int { return b.size * b.dtype.Size() }

func (b *buffer) isLazy() bool { return b.data == nil && b.pending == nil && b.spilled == nil }

func (b *buffer) hasValue() bool { return b.value != (expr.Array{}) }

// pools hold what has been released.
type pools struct {
	spareArrays   []*Array
	spareBuffers  []*buffer
	sparePendings []*pending
	spareRooms    [classes][][]byte
	spareBytes    int
}

const (
	maxSpare      = 256
	maxSpareBytes = 256 << 20
	// Touching so much new memory takes several times as long as a collection, which may find some that has been dropped.
	worthSweeping = 64 << 20
	// There are four classes of size for each doubling.
	classes = 4 * 64
)

// An array of bulky elements gets new headers. Scratch may still point at a spare one, and would keep that array from the collector.
const bulky = 1 << 17

func take[T any](spare *[]*T, isBulky bool) *T {
	last := len(*spare) - 1
	if last < 0 || isBulky {
		return new(T)
	}
	item := (*spare)[last]
	// A pointer left behind would keep the item's memory from the collector.
	(*spare)[last], *spare = nil, (*spare)[:last]
	return item
}

// classOf rounds up a size that is more than a cache line.
func classOf(size int) (class, rounded int) {
	shift := bits.Len(uint(size-1)) - 3
	steps := (size-1)>>shift + 1
	return 4*shift + steps - 5, steps << shift
}

func (s *Space) newBuffer(dtype tiles.DType, shape []int, order Order) *buffer {
	size := resident.Count(shape)
	b := take(&s.spareBuffers, size >= bulky)
	s.serial++
	b.shape, b.dtype, b.size, b.serial = append(b.dims[:0], shape...), dtype, size, s.serial
	if order != nil {
		b.order = slices.Clone(order)
	}
	return b
}

// allocate gives a buffer memory, with anything in it.
func (s *Space) allocate(b *buffer) {
	size := b.bytes()
	if size <= int(unsafe.Sizeof(b.tiny)) {
		b.data = unsafe.Slice((*byte)(unsafe.Pointer(&b.tiny)), size)
		return
	}
	if size > max(s.terms.Resident, s.terms.Memory/2) {
		s.allocateMapped(b)
		return
	}
	class, rounded := classOf(size)
	if last := len(s.spareRooms[class]) - 1; last >= 0 {
		b.room, s.spareRooms[class][last] = s.spareRooms[class][last], nil
		s.spareRooms[class], s.spareBytes = s.spareRooms[class][:last], s.spareBytes-rounded
	} else {
		if rounded >= worthSweeping {
			s.sweep()
		}
		b.room = resident.Allocate(rounded)
		s.hold(rounded)
	}
	if b.data = b.room[:size]; size >= leastSpilled {
		s.track(b)
	}
}

// adopt gives a buffer memory that came from elsewhere.
func (s *Space) adopt(b *buffer, data []byte) {
	if len(data) <= int(unsafe.Sizeof(b.tiny)) {
		s.allocate(b)
		copy(b.data, data)
		return
	}
	s.hold(len(data))
	if b.data = data; len(data) >= leastSpilled {
		s.track(b)
	}
}

// deallocate takes a buffer's memory away.
func (s *Space) deallocate(b *buffer) {
	if room := b.room; room != nil {
		if s.spareBytes+len(room) > min(s.terms.Memory/2, maxSpareBytes) {
			s.spareRooms, s.spareBytes = [classes][][]byte{}, 0
		}
		class, _ := classOf(len(room))
		s.spareRooms[class], s.spareBytes, b.room = append(s.spareRooms[class], room), s.spareBytes+len(room), nil
	}
	b.data, b.file, b.frozen = nil, nil, false
}

// recycle takes back a buffer that no array shows.
func (s *Space) recycle(b *buffer) {
	if b.pending != nil {
		s.dismiss(b)
	}
	s.deallocate(b)
	if b.hasValue() || b.spilled != nil || b.order != nil || b.annotation != nil {
		b.value, b.spilled, b.order, b.annotation = expr.Array{}, nil, nil, nil
	}
	if b.pinned, b.touches, b.writes = false, 0, 0; len(s.spareBuffers) < maxSpare {
		s.spareBuffers = append(s.spareBuffers, b)
	}
}

// memoryShape is the shape in which the buffer's memory is row-major.
func (b *buffer) memoryShape() []int {
	if b.order == nil {
		return b.shape
	}
	shape := make([]int, len(b.shape))
	for i, axis := range b.order {
		shape[i] = b.shape[axis]
	}
	return shape
}

// dense is the memory of a resident buffer.
func (b *buffer) dense() *tiles.Dense { return tiles.WrapBytes(b.dtype, b.data, b.memoryShape()...) }
