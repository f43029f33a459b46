package factor

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Solve finds x with a·x = b.
func Solve[T Scalar](out []T, a, b Matrix[T], room Room[T]) error {
	var f lu[T]
	f.room = room
	f.sides.pack(out, &b)
	if f.run(&a); f.singular {
		return fmt.Errorf("%w: Singular matrix", nd.ErrLinAlg)
	}
	if a.Rows <= narrow {
		f.solveTiny()
		return nil
	}
	for i := range a.Rows {
		negate(f.a.row(i)[i:])
	}
	triangle[T]{Matrix: f.a, unit: true}.solve(f.sides, f.room)
	triangle[T]{Matrix: f.a, upper: true}.solve(f.sides, f.room)
	return nil
}

// lu is Gaussian elimination with partial pivoting. It swaps the rows of the sides too.
// It leaves U and the negative of L in a, so that every update is an addition.
type lu[T Scalar] struct {
	a, sides Matrix[T]
	spare    []T // for a panel
	room     Room[T]
	swaps    int
	singular bool
}

// panelWidth is how many columns are eliminated together, in a copy where each is adjacent.
const panelWidth = 2 * narrow

func (f *lu[T]) run(a *Matrix[T]) {
	n := a.Rows
	if n <= narrow {
		f.a.pack(f.room.free, a)
		f.factorTiny()
		return
	}
	f.a, f.spare = f.room.spread(n, n), f.room.take(min(n, panelWidth)*pitch(n))
	f.a.set(*a)
	f.factor(0, n)
}

// factor eliminates the columns from lo up to hi.
func (f *lu[T]) factor(lo, hi int) {
	n := f.a.Rows
	if hi-lo <= panelWidth {
		home := f.a.rows(lo, n).columns(lo, hi)
		panel := Matrix[T]{Data: f.spare, Rows: hi - lo, Cols: n - lo, Down: pitch(n - lo), Across: 1}
		panel.set(home.transposed())
		for j := range panel.Rows {
			update(&panel, j)
			f.eliminate(&panel, lo, j)
		}
		home.set(panel.transposed())
		return
	}
	middle := lo + half(hi-lo)
	f.factor(lo, middle)
	left, right := f.a.columns(lo, middle), f.a.columns(middle, hi)
	triangle[T]{Matrix: left.rows(lo, middle), unit: true}.solve(right.rows(lo, middle), f.room)
	f.room.multiply(right.rows(middle, n), left.rows(middle, n), right.rows(lo, middle), true)
	f.factor(middle, hi)
}

// update brings column j up to date with those before it. They are the rows of the panel.
func update[T Scalar](panel *Matrix[T], j int) {
	column, data, down := panel.row(j), panel.Data, panel.Down
	for k := range j - 1 {
		above, below := column[k], column[k+1:j]
		for i, multiplier := range data[k*down+k+1:][:len(below)] {
			below[i] += multiplier * above
		}
	}
	if j > 0 {
		addRows(column[j:], column[:j], data[j:], down)
	}
}

// eliminate chooses a pivot in column j of a panel that starts at row lo, and leaves the multipliers below it.
func (f *lu[T]) eliminate(panel *Matrix[T], lo, j int) {
	column := panel.row(j)
	best := j + placeOfLargest(column[j:])
	if best != j {
		for k := range panel.Rows {
			row := panel.row(k)
			row[j], row[best] = row[best], row[j]
		}
		if panel.Rows < f.a.Cols {
			swap(f.a.row(lo+j), f.a.row(lo+best))
		}
		swap(f.sides.row(lo+j), f.sides.row(lo+best))
		f.swaps++
	}
	pivot, below := column[j], column[j+1:]
	switch reciprocal := 1 / pivot; {
	case pivot == 0:
		f.singular = true
	case math.IsInf(roughSize(reciprocal), 0):
		divide(below, -pivot)
	default:
		scale(below, -reciprocal)
	}
}

// placeOfLargest goes by [roughSize], and takes the first of equals.
func placeOfLargest[T Scalar](values []T) (best int) {
	most := 0.0
	for i, x := range values {
		size := math.Abs(realPart(x))
		if isComplex[T]() {
			size = roughSize(x)
		}
		if size > most {
			best, most = i, size
		}
	}
	return best
}

func swap[T Scalar](a, b []T) {
	if len(a) <= panelWidth {
		for i := range a {
			a[i], b[i] = b[i], a[i]
		}
		return
	}
	var held [128]T
	for len(a) > 0 {
		n := copy(held[:], a)
		copy(a, b[:n])
		copy(b, held[:n])
		a, b = a[n:], b[n:]
	}
}
