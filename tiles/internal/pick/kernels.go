package pick

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A run pairs items of x and of the list. The first position of the interval is at
// offset x, and the others are adjacent. The list's items begin at list, a step apart.
type run struct {
	positions []int64
	interval
	x, list, step int
}

// window is the part of x that a run may touch, and the position at which that begins.
// One comparison then tests both the interval and the bounds of the slice.
func window[T any](x []T, r *run) (_ []T, first int) {
	lo := min(max(r.x, 0), len(x))
	return x[lo:max(min(r.x+r.count, len(x)), lo)], r.first + lo - r.x
}

// A kernel does an op for a run whose items are elements, or rows. One that fetches reports whether all were in the interval.
type kernel interface {
	elements(op combine.Op, x, list []byte, r run) bool
	rows(op combine.Op, x, list []byte, r run, row loop) bool
}

// The ops of a mover.
const (
	fetch combine.Op = -1 - iota
	replace
)

// word stands for any element of its size.
type word interface {
	uint8 | uint16 | uint32 | uint64 | [2]uint64
}

func words[T word](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}

// A moving kernel needs only the size of an element.
type moving interface {
	kernel
	flagged(list, x, flags []byte, expand bool)
}

type moves[T word] struct{}

var movers = [...]moving{1: moves[uint8]{}, 2: moves[uint16]{}, 4: moves[uint32]{}, 8: moves[uint64]{}, 16: moves[[2]uint64]{}}

func mover(t nd.DType) kernel { return movers[t.Size()] }

func (moves[T]) elements(op combine.Op, xBytes, listBytes []byte, r run) bool {
	x, first := window(words[T](xBytes), &r)
	if op == fetch {
		return gather(x, words[T](listBytes), r.positions, first, r.list, r.step)
	}
	list, at, step := words[T](listBytes), r.list, r.step
	for _, position := range r.positions {
		if p := uint(int(position) - first); p < uint(len(x)) {
			x[p] = list[at]
		}
		at += step
	}
	return true
}

//go:noinline
func gather[T word](x, list []T, positions []int64, first, at, step int) bool {
	all := true
	for _, position := range positions {
		if p := uint(int(position) - first); p < uint(len(x)) {
			list[at] = x[p]
		} else {
			all = false
		}
		at += step
	}
	return all
}

// cachedBytes is the size of an array whose rows are probably in the cache.
const cachedBytes = 1 << 20

func (m moves[T]) rows(op combine.Op, xBytes, listBytes []byte, r run, row loop) bool {
	if op == fetch && len(xBytes) > cachedBytes {
		// A loop this short waits for many rows at once, and brings their first lines into the cache.
		m.elements(op, xBytes, listBytes, r)
	}
	x, list, all := words[T](xBytes), words[T](listBytes), true
	for i, position := range r.positions {
		switch p, item := int(position)-r.first, r.list+i*r.step; {
		case uint(p) >= uint(r.count):
			all = false
		case op == fetch:
			copyRow(list, x, item, r.x+p, row.n, row.step.list, row.step.x)
		default:
			copyRow(x, list, r.x+p, item, row.n, row.step.x, row.step.list)
		}
	}
	return all
}

func copyRow[T word](to, from []T, at, next, n, toStep, fromStep int) {
	if toStep == 1 && fromStep == 1 {
		copy(to[at:at+n], from[next:next+n])
		return
	}
	if size := int(unsafe.Sizeof(to[0])); n > shortRun {
		_, _ = to[at+(n-1)*toStep], from[next+(n-1)*fromStep]
		nd.CopyStrided(unsafe.Pointer(&to[at]), unsafe.Pointer(&from[next]), toStep*size, fromStep*size, n, size)
		return
	}
	for range n {
		to[at] = from[next]
		at, next = at+toStep, next+fromStep
	}
}

// combines is the kernel of a number type, and ordered that of a real one.
type (
	combines[T combine.Element] struct{ combine.Rules[T] }
	ordered[T combine.Real]     struct{ combines[T] }
)

func reals[T combine.Real]() kernel { return &ordered[T]{combines[T]{combine.Reals[T]()}} }

var combiners = [...]kernel{
	nd.Bool: reals[uint8](), nd.Int8: reals[int8](), nd.Int16: reals[int16](), nd.Int32: reals[int32](), nd.Int64: reals[int64](),
	nd.Uint8: reals[uint8](), nd.Uint16: reals[uint16](), nd.Uint32: reals[uint32](), nd.Uint64: reals[uint64](),
	nd.Float32: reals[float32](), nd.Float64: reals[float64](),
	nd.Complex64:  &combines[complex64]{combine.Complexes[complex64]()},
	nd.Complex128: &combines[complex128]{combine.Complexes[complex128]()},
}

func (c *combines[T]) elements(op combine.Op, xBytes, listBytes []byte, r run) bool {
	x, first := window(nd.As[T](xBytes), &r)
	values, at, step := nd.As[T](listBytes), r.list, r.step
	if op == combine.Add {
		add(x, values, r.positions, first, at, step)
		return true
	}
	for _, position := range r.positions {
		switch p := uint(int(position) - first); {
		case p >= uint(len(x)):
		case op == combine.Multiply:
			x[p] *= values[at]
		default:
			x[p] = c.One(op, x[p], values[at])
		}
		at += step
	}
	return true
}

//go:noinline
func add[T combine.Element](x, values []T, positions []int64, first, at, step int) {
	for _, position := range positions {
		if p := uint(int(position) - first); p < uint(len(x)) {
			x[p] += values[at]
		}
		at += step
	}
}

func (o *ordered[T]) elements(op combine.Op, xBytes, listBytes []byte, r run) bool {
	if op != combine.Least && op != combine.Greatest {
		return o.combines.elements(op, xBytes, listBytes, r)
	}
	x, first := window(nd.As[T](xBytes), &r)
	values, at, step := nd.As[T](listBytes), r.list, r.step
	for _, position := range r.positions {
		switch p := uint(int(position) - first); {
		case p >= uint(len(x)):
		case op == combine.Least:
			x[p] = min(x[p], values[at])
		default:
			x[p] = max(x[p], values[at])
		}
		at += step
	}
	return true
}

func (c *combines[T]) rows(op combine.Op, xBytes, listBytes []byte, r run, row loop) bool {
	x, values := nd.As[T](xBytes), nd.As[T](listBytes)
	for i, position := range r.positions {
		p := int(position) - r.first
		switch at, from := r.x+p, r.list+i*r.step; {
		case uint(p) >= uint(r.count):
		case row.step.x == 1 && row.step.list == 1:
			c.Row(op, x[at:at+row.n], x[at:], values[from:])
		case op == combine.Add:
			for j := range row.n {
				x[at+j*row.step.x] += values[from+j*row.step.list]
			}
		default:
			for j := range row.n {
				x[at+j*row.step.x] = c.One(op, x[at+j*row.step.x], values[from+j*row.step.list])
			}
		}
	}
	return true
}
