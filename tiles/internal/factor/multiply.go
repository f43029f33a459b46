package factor

import (
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// multiply sets c, which overlaps neither factor, to a·b, or adds that to it.
func (r Room[T]) multiply(c, a, b Matrix[T], accumulate bool) {
	const cached, readCost = 4 << 10, 6
	m, n, k := a.Rows, b.Cols, a.Cols
	work := m*n*k + readCost*(m*k+k*n+m*n)
	if isComplex[T]() {
		work *= 4
	}
	switch plain := !isComplex[T](); {
	case m == 0 || n == 0 || k == 0 && accumulate:
	case r.shares(work) && max(m, n) >= 2*narrow:
		r.multiplyShared(c, a, b, accumulate, work)
	case plain && k > 0 && (b.Across == 1 || n == 1) && (k <= narrow || n > 1 && (k*b.Down <= 2*cached || m == 1 && k <= mostDeferred)):
		gemm.ByTiles(c.plain(), a.plain(), b.plain(), m, n, k, accumulate)
	case plain && k > 0 && b.Down == 1 && a.Across == 1 && n == 1:
		gemm.ByDots(new(c.transposed()).plain(), new(b.transposed()).plain(), new(a.transposed()).plain(), n, m, k, accumulate)
	case plain && k > 0 && b.Down == 1 && a.Across == 1 && (m <= 4 || m*n <= cached/4):
		gemm.ByDots(c.plain(), a.plain(), b.plain(), m, n, k, accumulate)
	case !plain && k == 1 && accumulate && b.Across == 1 && !b.conjugate:
		for i := range m {
			addScaled(c.row(i), a.at(i, 0), b.row(0))
		}
	case !plain && m == 1 && hasShortLines(&b):
		multiplyComplexRow(&c, &a, &b, accumulate, flat(r.free))
	case !plain && n == 1 && hasShortLines(new(a.transposed())):
		multiplyComplexRow(new(c.transposed()), new(b.transposed()), new(a.transposed()), accumulate, flat(r.free))
	default:
		gemm.Multiply(c.view(), a.operand(), b.operand(), accumulate, nd.BytesOf(r.free))
	}
}

func (r Room[T]) multiplyShared(c, a, b Matrix[T], accumulate bool, work int) {
	if c.Rows > c.Cols {
		r.share(c.Rows, work, func(lo, hi int, room Room[T]) { room.multiply(c.rows(lo, hi), a.rows(lo, hi), b, accumulate) })
		return
	}
	r.share(c.Cols, work, func(lo, hi int, room Room[T]) { room.multiply(c.columns(lo, hi), a, b.columns(lo, hi), accumulate) })
}

// addToUpper adds a·b to the upper triangle of c, and to some of the elements below it.
func (r Room[T]) addToUpper(c, a, b Matrix[T]) {
	const whole = 96
	n := c.Rows
	if n <= whole {
		r.multiply(c, a, b, true)
		return
	}
	middle := half(n)
	r.addToUpper(c.square(0, middle), a.rows(0, middle), b.columns(0, middle))
	r.multiply(c.rows(0, middle).columns(middle, n), a.rows(0, middle), b.columns(middle, n), true)
	r.addToUpper(c.square(middle, n), a.rows(middle, n), b.columns(middle, n))
}

// half cuts a length of more than [narrow] between whole vectors.
func half(n int) int { return padded(n / 2) }

func (m *Matrix[T]) plain() gemm.Plain[float64] {
	return gemm.Plain[float64]{Data: flat(m.Data[m.Offset:]), Down: m.Down, Across: m.Across}
}

func (m Matrix[T]) operand() gemm.Matrix {
	return gemm.Matrix{Rows: m.Rows, Cols: m.Cols, Pieces: []gemm.Piece{{View: m.view()}}, Conjugate: m.conjugate}
}

// addRows adds to a row some others, which start a pitch apart, each times a weight.
func addRows[T Scalar](to, weights, rows []T, pitch int) {
	if !isComplex[T]() && len(to) >= narrow {
		type plain = gemm.Plain[float64]
		gemm.ByTiles(plain{Data: flat(to)}, plain{Data: flat(weights), Across: 1}, plain{Data: flat(rows), Down: pitch, Across: 1}, 1, len(to), len(weights), true)
		return
	}
	for k, weight := range weights {
		addScaled(to, weight, rows[k*pitch:][:len(to)])
	}
}
