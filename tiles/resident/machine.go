// Package resident runs the kernels of tiles on whole arrays in the caller's memory, with no program.
//
// Idle threads help with all but small work. The bits of a result depend on the values, the shapes and
// the strides, and never on the threads.
//
// Seam: for packages direct and ndarray.
package resident

import (
	"fmt"
	"sync/atomic"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

type (
	// View is a strided window on borrowed memory. Its offset and strides count elements.
	View = nd.View
	// DType is a [tiles.DType] as a view holds it.
	DType = nd.DType
	// Bits holds one element of any dtype.
	Bits = nd.Bits
)

// Load is element i of data, whose elements have the given size.
func Load(data []byte, i, size int) Bits { return nd.Load(data, i, size) }

// Store sets element i of data, whose elements have the given size.
func Store(data []byte, i, size int, b Bits) { nd.Store(data, i, size, b) }

// Count is the number of elements in a shape.
func Count(shape []int) int { return nd.Count(shape) }

// RowMajor fills strides with those of a packed array, and returns it.
func RowMajor(strides, shape []int) []int { return nd.RowMajor(strides, shape) }

// Int64s reads aligned memory as integers.
func Int64s(data []byte) []int64 { return nd.As[int64](data) }

// ViewOf is all of d.
func ViewOf(d *tiles.Dense) View { return nd.Packed(DType(d.DType()), d.Bytes(), d.Shape()...) }

// Team is the threads that may help.
type Team struct {
	// Threads counts the caller too.
	Threads int
	// Divide calls run, perhaps on several threads, for ranges that cover the items, each of at least grain.
	Divide func(items, grain int, run func(lo, hi int))
}

// A Machine holds the scratch memory of its kernels. It serves one goroutine at a time, as do the
// codes, reductions and functions that it makes.
type Machine struct {
	team  Team
	hands []*hand
	// work and failure belong to the call of share that is under way, and run is what the team calls.
	work    func(h *hand, lo, hi int) error
	failure atomic.Pointer[error]
	run     func(lo, hi int)
	// whole and states are the caller's scratch, which all hands may read.
	whole  views
	states scratch
	// ran has the codes that may point at arrays.
	ran []*Code
}

// A hand is what one thread needs while it helps.
type hand struct {
	busy   atomic.Bool
	index  int
	room   scratch
	views  views
	rows   []elementwise.Row
	pieces [2]gemm.Piece
	_      [nd.Line]byte // keeps the next hand off this one's cache line
}

// NewMachine makes a machine for a team. The zero Team is the caller alone.
func NewMachine(team Team) *Machine {
	if team.Divide == nil || team.Threads < 2 {
		team = Team{Threads: 1}
	}
	m := &Machine{team: team}
	for i := range team.Threads {
		m.hands = append(m.hands, &hand{index: i})
	}
	m.run = m.help
	return m
}

// Forget drops the scratch's pointers to past operands, which would keep them from the collector.
// Doing so after every operation would slow the small ones.
func (m *Machine) Forget() {
	for _, c := range m.ran {
		c.forget()
	}
	clear(m.ran)
	m.ran = m.ran[:0]
	m.whole.forget()
	for _, h := range m.hands {
		h.views.forget()
		clear(h.rows[:cap(h.rows)])
		clear(h.pieces[:])
	}
}

// grainWork is the least work, in simple operations, that is worth another thread's time.
const grainWork = 12 << 10

// packing is how many elements of a size make one simple operation, where they are adjacent.
func packing(size int) int { return max(4/size, 1) }

// worthSharing reports whether so much work is quicker on several threads.
func (m *Machine) worthSharing(work int) bool { return work >= 2*grainWork && m.team.Threads > 1 }

// share has work cover items, each of some cost, on as many threads as pay.
func (m *Machine) share(items, cost int, work func(h *hand, lo, hi int) error) error {
	if items < 2 || !m.worthSharing(items*cost) {
		return work(m.hands[0], 0, items)
	}
	m.work = work
	m.team.Divide(items, min(grainWork/max(cost, 1)+1, items/2), m.run)
	m.work = nil
	if err := m.failure.Swap(nil); err != nil {
		return *err
	}
	return nil
}

func (m *Machine) help(lo, hi int) {
	// A range starts with the hand that it had last time, whose memory is in this core's cache.
	i := min(lo, 1)
	for !m.hands[i].busy.CompareAndSwap(false, true) {
		i = (i + 1) % len(m.hands)
	}
	defer func() {
		if r := recover(); r != nil {
			m.failure.Store(new(fmt.Errorf("panic: %v", r)))
		}
		m.hands[i].busy.Store(false)
	}()
	if err := m.work(m.hands[i], lo, hi); err != nil {
		m.failure.Store(new(err))
	}
}

// scratch is memory that grows to the most that is asked of it.
type scratch []byte

func (s *scratch) take(size int) []byte {
	if len(*s) < size {
		*s = nd.Aligned(size + size/4)
	}
	return (*s)[:size]
}

// views hands out views with shapes and strides of their own, until it is reset.
type views struct {
	list []View
	ints []int
}

func (vs *views) reset() { vs.list, vs.ints = vs.list[:0], vs.ints[:0] }

func (vs *views) forget() { clear(vs.list[:cap(vs.list)]) }

func (vs *views) takeInts(n int) []int {
	if len(vs.ints)+n > cap(vs.ints) {
		vs.ints = make([]int, 0, 2*(cap(vs.ints)+n))
	}
	end := len(vs.ints) + n
	vs.ints = vs.ints[:end]
	return vs.ints[end-n : end : end]
}

// copyOf is a shape that the caller may change.
func (vs *views) copyOf(shape []int) []int {
	own := vs.takeInts(len(shape))
	copy(own, shape)
	return own
}

// cut is count indices of v along an axis, from the first on.
func (vs *views) cut(v View, axis, first, count int) View {
	v.Shape, v.Offset = vs.copyOf(v.Shape), v.Offset+first*v.Strides[axis]
	v.Shape[axis] = count
	return v
}

// stretched is each of some views, broadcast to a shape that they then share.
func (vs *views) stretched(args []*View, shape []int) []View {
	first := len(vs.list)
	for _, v := range args {
		strides, extra := vs.takeInts(len(shape)), len(shape)-len(v.Shape)
		for axis := range strides {
			if strides[axis] = 0; axis >= extra && v.Shape[axis-extra] != 1 {
				strides[axis] = v.Strides[axis-extra]
			}
		}
		vs.list = append(vs.list, View{DType: v.DType, Data: v.Data, Offset: v.Offset, Shape: shape, Strides: strides})
	}
	return vs.list[first:]
}

// packed is a row-major view of data.
func (vs *views) packed(t DType, data []byte, shape []int) View {
	return View{DType: t, Data: data, Shape: shape, Strides: nd.RowMajor(vs.takeInts(len(shape)), shape)}
}

// advance moves views along an axis.
func advance(list []View, axis, steps int) {
	for i := range list {
		list[i].Offset += steps * list[i].Strides[axis]
	}
}

func abs(n int) int { return max(n, -n) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
