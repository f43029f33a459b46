package factor

// band is a diagonal and the one above it: a bidiagonal matrix, or half of a symmetric tridiagonal one.
type band struct{ diagonal, beside []float64 }

// deferred is the matrix a + leftᵀ·right. Updates wait as rows of left and right until one product can add them all.
type deferred[T Scalar] struct {
	a, left, right Matrix[T]
	weights        []T // one for each row that may wait
	room           Room[T]
}

// mostDeferred is the most updates that wait.
const mostDeferred = 64

// deferredRoom is the room that a deferred matrix takes, besides that of its products.
func deferredRoom(rows, cols int) int { return mostDeferred * (rows + cols + 1) }

func newDeferred[T Scalar](a Matrix[T], room Room[T]) deferred[T] {
	left, right := room.matrix(mostDeferred, a.Rows), room.matrix(mostDeferred, a.Cols)
	weights := room.take(mostDeferred)
	return deferred[T]{a, left.rows(0, 0), right.rows(0, 0), weights, room}
}

func (d deferred[T]) adjoint() deferred[T] {
	d.a, d.left, d.right = d.a.adjoint(), d.right.conjugated(), d.left.conjugated()
	return d
}

// from leaves out the first rows and columns.
func (d deferred[T]) from(row, column int) deferred[T] {
	d.a = d.a.rows(row, d.a.Rows).columns(column, d.a.Cols)
	d.left, d.right = d.left.columns(row, d.left.Cols), d.right.columns(column, d.right.Cols)
	return d
}

// reflectFirstRow replaces a's first row by the vector of its conjugate's reflection, which it also puts in v.
func (d deferred[T]) reflectFirstRow(v []T) (top float64, tau T) {
	row := d.a.rows(0, 1).copyTo(v)
	d.room.multiply(row, d.left.columns(0, 1).transposed(), d.right, true)
	conjugate(v)
	top, tau = reflection(v)
	d.a.rows(0, 1).set(row)
	return top, tau
}

// times sets out to the matrix times v, times a number.
func (d *deferred[T]) times(out, v []T, by T) {
	x, y, weights := packed(v, 1, len(v)), packed(out, 1, len(out)), packed(d.weights, 1, d.left.Rows)
	d.room.multiply(y, x, d.a.transposed(), false)
	d.room.multiply(weights, x, d.right.transposed(), false)
	d.room.multiply(y, weights, d.left, true)
	scale(out, by)
}

// add defers the addition of the outer product x·yᴴ.
func (d *deferred[T]) add(x, y []T) {
	copy(d.left.row(d.left.Rows), x)
	copy(d.right.row(d.right.Rows), y)
	conjugate(d.right.row(d.right.Rows))
	d.left.Rows++
	d.right.Rows++
	if d.left.Rows == mostDeferred {
		d.room.multiply(d.a, d.left.transposed(), d.right, true)
		d.left.Rows, d.right.Rows = 0, 0
	}
}

// tridiagonalise reduces a Hermitian matrix, and leaves the reflections in it. They act on all but the first column.
func tridiagonalise[T Scalar](a Matrix[T], room Room[T]) (band, reflections[T]) {
	n := a.Rows
	t, taus := band{make([]float64, n), make([]float64, n-1)}, make([]T, n-1)
	d, v, w := newDeferred(a, room), make([]T, n), make([]T, n)
	for j := range taus {
		t.diagonal[j], v, w = d.corner(), v[1:], w[1:]
		t.beside[j], taus[j] = d.from(0, 1).reflectFirstRow(v)
		d = d.from(1, 1)
		d.times(w, v, -taus[j])
		addScaled(w, -taus[j]/2*inner(w, v), v)
		d.add(v, w)
		d.add(w, v)
	}
	t.diagonal[n-1] = d.corner()
	return t, reflections[T]{a.columns(1, n), taus}
}

// corner is the real part of the first element, of a matrix that is not an adjoint.
func (d *deferred[T]) corner() float64 {
	var sum T
	left, right := d.left.Data[d.left.Offset:], d.right.Data[d.right.Offset:]
	for i := range d.left.Rows {
		sum += left[i*d.left.Down] * right[i*d.right.Down]
	}
	return realPart(d.a.at(0, 0) + sum)
}

// bidiagonalise reduces a matrix that is not wide, and leaves the reflections in it.
// Those from the right act on all but the first column.
func bidiagonalise[T Scalar](a Matrix[T], room Room[T]) (b band, left, right reflections[T]) {
	n := a.Cols
	b = band{make([]float64, n), make([]float64, n-1)}
	left, right = reflections[T]{a.adjoint(), make([]T, n)}, reflections[T]{a.columns(1, n), make([]T, n-1)}
	d, u, v := newDeferred(a, room), make([]T, a.Rows), make([]T, n)
	for j := 0; ; j++ {
		if b.diagonal[j], left.taus[j] = d.adjoint().reflectFirstRow(u); j == n-1 {
			return b, left, right
		}
		d, v = d.from(0, 1), v[1:]
		new(d.adjoint()).times(v, u, -left.taus[j])
		d.add(u, v)
		b.beside[j], right.taus[j] = d.reflectFirstRow(v)
		d, u = d.from(1, 0), u[1:]
		d.times(u, v, -right.taus[j])
		d.add(u, v)
	}
}

// hessenberg clears all of a that lies more than one place below the diagonal. It returns the unitary z for which a has become z̄·a·zᵀ.
func hessenberg[T Scalar](a Matrix[T], room *Room[T]) (z Matrix[T]) {
	n := a.Rows
	z = room.identity(n, n)
	if n <= 2 {
		return z
	}
	r := *room
	b, below, taus := r.copyOf(a.adjoint()), make([]float64, n-1), make([]T, n-1)
	// Only the square that is left is kept up to date, since two products then give the rest for less.
	d, v, w := newDeferred(b, r), make([]T, n), make([]T, n)
	for j := range taus {
		v, w = v[1:], w[1:]
		below[j], taus[j] = d.from(0, 1).reflectFirstRow(v)
		if d = d.from(1, 1); taus[j] == 0 {
			continue
		}
		d.times(w, v, -taus[j])
		d.add(w, v)
		new(d.adjoint()).times(w, v, -taus[j])
		d.add(v, w)
	}
	reflections[T]{b.columns(1, n), taus}.apply(z.square(1, n), r)
	r.multiply(b, a, z.transposed(), false)
	r.multiply(a, z.conjugated(), b, false)
	for j, top := range below {
		clear(a.row(j + 1)[:j])
		a.row(j + 1)[j] = fromReal[T](top)
	}
	return z
}
