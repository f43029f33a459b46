package factor

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// reflection finds I - tau·v·vᴴ, whose adjoint leaves of x only a real first element, top.
// It turns x into v, which starts with 1.
func reflection[T Scalar](x []T) (top float64, tau T) {
	first, rest := x[0], x[1:]
	x[0] = 1
	re, im := parts(first)
	length := norm(flat(rest))
	if length == 0 && im == 0 {
		return re, 0
	}
	top = -math.Copysign(math.Hypot(magnitude(first), length), re)
	if math.Abs(top) < subnormalRisk {
		// Numbers this small have too few digits to give a reflection that is orthogonal.
		x[0] = first
		divide(flat(x), subnormalRisk)
		top, tau = reflection(x)
		return top * subnormalRisk, tau
	}
	scale(rest, 1/(first-fromReal[T](top)))
	return top, fromParts[T]((top-re)/top, -im/top)
}

const subnormalRisk = 0x1p-960

// norm takes the slow way that avoids overflow only where it must.
func norm(values []float64) float64 {
	if squares := floats.Dot(values, values); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	return floats.Norm(values, 2)
}

// reflections are a sequence of them. Row j of v holds a vector from column j on, and anything before it.
type reflections[T Scalar] struct {
	v    Matrix[T]
	taus []T
}

// reflectionGroup is how many reflections one product applies.
const reflectionGroup = 64

// reflectionRoom is the room that apply takes, besides that of its products, for matrices with no side over n.
func reflectionRoom(n int) int {
	return 3*padded(reflectionGroup*n) + 2*reflectionGroup*reflectionGroup
}

// apply passes each of the rows through the reflections, from the last to the first.
func (h reflections[T]) apply(rows Matrix[T], room Room[T]) {
	for hi := len(h.taus); hi > 0; hi -= reflectionGroup {
		lo, r := max(hi-reflectionGroup, 0), room
		v, c := r.copyOf(h.v.rows(lo, hi).columns(lo, h.v.Cols)), rows.columns(lo, rows.Cols)
		v.clearBelowDiagonal()
		s := gathered(v, h.taus[lo:hi], &r)
		weights, mixed := r.matrix(c.Rows, v.Rows), r.matrix(c.Rows, v.Rows)
		r.multiply(weights, c, v.adjoint(), false)
		r.multiply(mixed, weights, s.transposed(), false)
		r.multiply(c, mixed, v, true)
	}
}

// gathered is the upper triangle s that makes I + vᵀ·s·v̄ the product of the reflections.
func gathered[T Scalar](v Matrix[T], taus []T, room *Room[T]) Matrix[T] {
	s, overlaps := room.matrix(v.Rows, v.Rows), room.matrix(v.Rows, v.Rows)
	room.multiply(overlaps, v.conjugated(), v.transposed(), false)
	clear(s.Data)
	for j, tau := range taus {
		for i := range j {
			s.row(i)[j] = -tau * inner(overlaps.row(j)[i:j], s.row(i)[i:j])
		}
		s.row(j)[j] = -tau
	}
	return s
}
