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
	return padded(n*n) + productRoom[T](n, max(n, sides), n)
}

// Solve finds x with a·x = b.
func Solve[T Scalar](out []T, a, b Matrix[T], room Room[T]) error {
	f := newLU(a, b.copyTo(out), room)
	if f.factor(0, a.Rows); f.singular {
		return fmt.Errorf("%w: Singular matrix", nd.ErrLinAlg)
	}
	triangle[T]{Matrix: f.a, unit: true}.solve(f.sides, f.room)
	triangle[T]{Matrix: f.a, upper: true}.solve(f.sides, f.room)
	return nil
}

// lu is Gaussian elimination with partial pivoting, in place. It swaps the rows of the sides too.
type lu[T Scalar] struct {
	a, sides Matrix[T]
	room     Room[T]
	swaps    int
	singular bool
}

func newLU[T Scalar](a, sides Matrix[T], room Room[T]) lu[T] {
	a = room.copyOf(a)
	return lu[T]{a: a, sides: sides, room: room}
}

// factor eliminates the columns from lo up to hi.
func (f *lu[T]) factor(lo, hi int) {
	if hi-lo <= narrow {
		for j := lo; j < hi; j++ {
			f.eliminate(lo, j)
		}
		return
	}
	middle, n := (lo+hi)/2, f.a.Rows
	f.factor(lo, middle)
	left, right := f.a.columns(lo, middle), f.a.columns(middle, hi)
	triangle[T]{Matrix: left.rows(lo, middle), unit: true}.solve(right.rows(lo, middle), f.room)
	f.room.subtractProduct(right.rows(middle, n), left.rows(middle, n), right.rows(lo, middle))
	f.factor(middle, hi)
}

// eliminate brings column j up to date with those from lo, and clears it below the diagonal.
// It rounds as OpenBLAS does, so that the same small matrices come out exactly singular.
func (f *lu[T]) eliminate(lo, j int) {
	panel, last, best := f.a.columns(lo, j+1), j-lo, j
	var above [narrow]T
	for i, most := lo, 0.0; i < panel.Rows; i++ {
		row, sum := panel.row(i), T(0)
		for k, multiplier := range row[:min(i-lo, last)] {
			sum += T(multiplier * above[k]) //nolint:unconvert // It forbids a fused multiply-add.
		}
		if row[last] -= sum; i < j {
			above[i-lo] = row[last]
		} else if size := roughSize(row[last]); size > most {
			best, most = i, size
		}
	}
	if best != j {
		swap(f.a.row(j), f.a.row(best))
		swap(f.sides.row(j), f.sides.row(best))
		f.swaps++
	}
	pivot := f.a.at(j, j)
	if pivot == 0 {
		f.singular = true
		return
	}
	reciprocal := 1 / pivot
	for i := j + 1; i < panel.Rows; i++ {
		if math.IsInf(roughSize(reciprocal), 0) {
			panel.row(i)[last] /= pivot
		} else {
			panel.row(i)[last] *= reciprocal
		}
	}
}

func swap[T Scalar](a, b []T) {
	for i := range a {
		a[i], b[i] = b[i], a[i]
	}
}

// triangle is half of a square matrix, perhaps with ones in place of its diagonal.
type triangle[T Scalar] struct {
	Matrix[T]
	upper, unit bool
}

func (t triangle[T]) part(lo, hi int) triangle[T] {
	t.Matrix = t.square(lo, hi)
	return t
}

// solve replaces b by the x with t·x = b.
func (t triangle[T]) solve(b Matrix[T], room Room[T]) {
	n := t.Rows
	if n <= narrow {
		t.substitute(b)
		return
	}
	first, second := [2]int{0, n / 2}, [2]int{n / 2, n}
	if t.upper {
		first, second = second, first
	}
	known, rest := b.rows(first[0], first[1]), b.rows(second[0], second[1])
	t.part(first[0], first[1]).solve(known, room)
	room.subtractProduct(rest, t.rows(second[0], second[1]).columns(first[0], first[1]), known)
	t.part(second[0], second[1]).solve(rest, room)
}

func (t triangle[T]) substitute(b Matrix[T]) {
	for step := range t.Rows {
		i, lo, hi := step, 0, step
		if t.upper {
			i, lo, hi = t.Rows-1-step, t.Rows-step, t.Rows
		}
		row := b.row(i)
		for k := lo; k < hi; k++ {
			addScaled(row, -t.at(i, k), b.row(k))
		}
		if !t.unit {
			divide(row, t.at(i, i))
		}
	}
}

// Cholesky finds the upper triangle u with uᴴ·u = a. It reads a's upper triangle.
func Cholesky[T Scalar](out []T, a Matrix[T], room Room[T]) error {
	u := a.copyTo(out)
	if !cholesky(u, room) {
		return fmt.Errorf("%w: Matrix is not positive definite", nd.ErrLinAlg)
	}
	u.clearBelowDiagonal()
	return nil
}

func cholesky[T Scalar](a Matrix[T], room Room[T]) bool {
	n := a.Rows
	if n > narrow {
		top, bottom := a.rows(0, n/2), a.square(n/2, n)
		corner, side := top.columns(0, n/2), top.columns(n/2, n)
		if !cholesky(corner, room) {
			return false
		}
		triangle[T]{Matrix: corner.adjoint()}.solve(side, room)
		room.subtractProduct(bottom, side.adjoint(), side)
		return cholesky(bottom, room)
	}
	for i := range n {
		row := a.row(i)[i:]
		for k := range i {
			addScaled(row, -conj(a.at(k, i)), a.row(k)[i:])
		}
		if realPart(row[0]) <= 0 {
			return false
		}
		root := math.Sqrt(realPart(row[0]))
		row[0] = fromReal[T](root)
		divide(flat(row[1:]), root)
	}
	return true
}
