package factor

import (
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Room is scratch memory, aligned to 64 bytes, and the team that helps with large steps.
type Room[T Scalar] struct {
	free []T
	team *team
}

// A team works on the parts of a step. Their bounds follow from the sizes alone, so threads change no bit.
type team struct {
	divide func(items, grain int, run func(lo, hi int))
	// rooms are for the products of each part but the first.
	rooms [][]byte
}

// teamFor gives the most parts of a step on a matrix, and the room for each one's products.
func teamFor[T Scalar](rows, cols, sides int) (parts, room int) {
	const smallestShared, orderPerPart, mostParts = 96, 128, 16
	if min(rows, cols) < smallestShared {
		return 1, 0
	}
	longest := max(rows, cols, sides)
	return min(max(min(rows, cols)/orderPerPart&^1, 2), mostParts), productRoom[T](longest, longest, longest)
}

// TeamRoom is what [NewRoom] keeps for the team, given a matrix's shape and the number of any right-hand sides.
func TeamRoom[T Scalar](rows, cols, sides int) int {
	parts, room := teamFor[T](rows, cols, sides)
	return (parts - 1) * room
}

// NewRoom takes [TeamRoom] more than a function needs. Divide, unless nil, calls run for ranges
// that cover the items, perhaps on several threads.
func NewRoom[T Scalar](free []T, rows, cols, sides int, divide func(items, grain int, run func(lo, hi int))) Room[T] {
	r := Room[T]{free: free}
	if parts, room := teamFor[T](rows, cols, sides); parts > 1 {
		r.team = &team{divide: divide}
		for range parts - 1 {
			r.team.rooms = append(r.team.rooms, nd.BytesOf(r.take(room)))
		}
	}
	return r
}

// roomOf sees the same memory as other numbers.
func roomOf[To, From Scalar](r Room[From]) Room[To] { return Room[To]{reinterpret[To](r.free), r.team} }

// partWork is the least work, in multiplications of a matrix product, that is worth another thread's time.
const partWork = 200 << 10

// shares reports whether so much work is worth [Room.share].
func (r Room[T]) shares(work int) bool { return r.team != nil && work >= 2*partWork }

// share cuts a length into parts, and runs each with room for its products.
func (r Room[T]) share(length, work int, run func(lo, hi int, room Room[T])) {
	const unit, longPart = 32, 192
	parts := min(max(min(work/partWork, length/longPart)&^1, 2), len(r.team.rooms)+1)
	bound := func(part int) int {
		if at := part * length / parts; part == parts || length < 2*unit*parts {
			return at
		}
		return (part*length/parts + unit/2) &^ (unit - 1)
	}
	each := func(lo, hi int) {
		own := Room[T]{free: r.free}
		if lo > 0 {
			own.free = nd.As[T](r.team.rooms[lo-1])
		}
		for part := lo; part < hi; part++ {
			run(bound(part), bound(part+1), own)
		}
	}
	if r.team.divide == nil {
		each(0, parts)
		return
	}
	r.team.divide(parts, 1, each)
}

// take keeps the rest aligned.
func (r *Room[T]) take(n int) []T {
	part := r.free[:n]
	r.free = r.free[padded(n):]
	return part
}

func (r *Room[T]) matrix(rows, cols int) Matrix[T] { return packed(r.take(rows*cols), rows, cols) }

// pitch is an odd number of cache lines, which spreads a column over all sets of the cache.
func pitch(cols int) int {
	if cols <= narrow {
		return cols
	}
	return padded(cols) | 8
}

// spread is a matrix whose rows lie a [pitch] apart.
func (r *Room[T]) spread(rows, cols int) Matrix[T] {
	return r.matrix(rows, pitch(cols)).columns(0, cols)
}

// bordered is a square of zeros, which has one more row and column beyond its edges.
func (r *Room[T]) bordered(n int) Matrix[T] {
	m := r.spread(n+1, n+1)
	clear(m.Data)
	return m.square(0, n)
}

// identity has ones on its diagonal, whatever its shape.
func (r *Room[T]) identity(rows, cols int) Matrix[T] {
	m := r.matrix(rows, cols)
	clear(m.Data)
	for i := range min(rows, cols) {
		m.row(i)[i] = 1
	}
	return m
}

func (r *Room[T]) copyOf(m Matrix[T]) Matrix[T] { return m.copyTo(r.take(m.Rows * m.Cols)) }

// realIdentity is an identity of real numbers, in the room of one of T.
func (r *Room[T]) realIdentity(rows, cols int) reals {
	room := Room[float64]{free: flat(r.take(padded(rows * cols)))}
	return room.identity(rows, cols)
}

func padded(n int) int { return (n + 7) &^ 7 }

// productRoom is the room that a product takes.
func productRoom[T Scalar](m, n, k int) int {
	return gemm.Scratch(dtypeOf[T](), m, n, k) / dtypeOf[T]().Size()
}
