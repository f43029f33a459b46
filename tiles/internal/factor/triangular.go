package factor

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// narrow is the size at which recursion gives way to row operations.
const narrow = 8

// TriangularRoom is the room that [Solve], [Determinant] and [Cholesky] need, for order n and some right-hand sides.
func TriangularRoom[T Scalar](n, sides int) int {
	if n <= narrow {
		return padded(n * n)
	}
	return (n+panelWidth)*pitch(n) + productRoom[T](n, max(n, sides), n)
}

// triangle is half of a square matrix, perhaps with -1 in place of its diagonal.
type triangle[T Scalar] struct {
	Matrix[T]
	upper, unit bool
}

func (t triangle[T]) part(lo, hi int) triangle[T] {
	t.Matrix = t.square(lo, hi)
	return t
}

// solve replaces b by the x with t·x + b = 0. With that sign, every update is an addition.
func (t triangle[T]) solve(b Matrix[T], room Room[T]) {
	n := t.Rows
	if n <= narrow {
		t.substitute(&b)
		return
	}
	if work := n * n * b.Cols; b.Cols >= 8*narrow && room.shares(work) {
		t.solveShared(b, room, work)
		return
	}
	first, second := [2]int{0, half(n)}, [2]int{half(n), n}
	if t.upper {
		first, second = second, first
	}
	known, rest := b.rows(first[0], first[1]), b.rows(second[0], second[1])
	t.part(first[0], first[1]).solve(known, room)
	room.multiply(rest, t.rows(second[0], second[1]).columns(first[0], first[1]), known, true)
	t.part(second[0], second[1]).solve(rest, room)
}

func (t triangle[T]) solveShared(b Matrix[T], room Room[T], work int) {
	room.share(b.Cols, work, func(lo, hi int, room Room[T]) { t.solve(b.columns(lo, hi), room) })
}

func (t *triangle[T]) substitute(b *Matrix[T]) {
	var weights [narrow]T
	for step := range t.Rows {
		i, lo := step, 0
		if t.upper {
			i, lo = t.Rows-1-step, t.Rows-step
		}
		row := b.row(i)
		for k := range step {
			weights[k] = t.at(i, lo+k)
		}
		if step > 0 {
			addRows(row, weights[:step], b.Data[b.Offset+lo*b.Down:], b.Down)
		}
		if !t.unit {
			divide(row, -t.at(i, i))
		}
	}
}

// Cholesky finds the upper triangle u with uᴴ·u = a. It reads a's upper triangle.
func Cholesky[T Scalar](out []T, a Matrix[T], room Room[T]) error {
	u := room.spread(a.Rows, a.Cols)
	u.set(a)
	for i := range u.Rows {
		negate(u.row(i)[i:])
	}
	if !cholesky(u, room) {
		return fmt.Errorf("%w: Matrix is not positive definite", nd.ErrLinAlg)
	}
	for i := range u.Rows {
		row := out[i*u.Cols:][:u.Cols]
		clear(row[:i])
		to := flat(row[i:])
		for j, x := range flat(u.row(i)[i:]) {
			to[j] = x + 0 // no zero stays negative
		}
	}
	return nil
}

// cholesky takes the negative of the matrix.
func cholesky[T Scalar](a Matrix[T], room Room[T]) bool {
	n := a.Rows
	if n > narrow {
		middle := half(n)
		corner, side, bottom := a.square(0, middle), a.rows(0, middle).columns(middle, n), a.square(middle, n)
		if !cholesky(corner, room) {
			return false
		}
		triangle[T]{Matrix: corner.adjoint()}.solve(side, room)
		room.addToUpper(bottom, side.adjoint(), side)
		return cholesky(bottom, room)
	}
	for i := range n {
		row := a.row(i)[i:]
		for k := range i {
			addScaled(row, conj(a.at(k, i)), a.row(k)[i:])
		}
		if realPart(row[0]) >= 0 {
			return false
		}
		root := math.Sqrt(-realPart(row[0]))
		row[0] = fromReal[T](root)
		divide(flat(row[1:]), -root)
	}
	return true
}
