package factor

// QRRoom is the room that [R] and [Q] need for a matrix, and for Q's columns.
func QRRoom[T Scalar](rows, cols, wanted int) int {
	k, widest := min(rows, cols), max(cols, wanted)
	longest := max(rows, widest)
	products := max(productRoom[T](widest, longest, k), productRoom[T](widest, k, longest), productRoom[T](rows, widest, k))
	panel := panelFor(k)
	return padded(rows*cols) + padded(k*panel+k) + 2*padded(panel*widest) + products
}

// panelFor is the number of columns in a panel, of so many reflections.
func panelFor(k int) int { return min(max(padded(k/8), 4*narrow), 128, k) }

// R gives the square or wide triangle of a = Q·R.
func R[T Scalar](out []T, a Matrix[T], room Room[T]) {
	k := min(a.Rows, a.Cols)
	clear(out[:k*a.Cols])
	h := newHouseholder(a, out, 0, room)
	for j := k; j < a.Cols; j++ {
		h.putColumn(j, h.v.row(j)[:k])
	}
}

// Q gives the first columns of the unitary factor of a = Q·R: at least as many as R has rows.
func Q[T Scalar](out []T, a Matrix[T], wanted int, room Room[T]) {
	h := newHouseholder(a, nil, wanted, room)
	k, q := h.s.Rows, packed(out, a.Rows, wanted)
	clear(q.Data)
	for i := range wanted {
		q.row(i)[i] = 1
	}
	for lo := (k - 1) / h.panel * h.panel; lo >= 0; lo -= h.panel {
		hi := min(lo+h.panel, k)
		v, corner := h.v.rows(lo, hi).columns(lo, a.Rows), q.rows(lo, a.Rows).columns(lo, wanted)
		weights := v.columns(0, corner.Cols) // while the corner is an identity
		if hi < k {
			weights = h.product(1, v, corner.conjugated())
		}
		h.room.multiply(corner, v.transposed(), h.product(0, h.s.square(lo, hi), weights).conjugated(), true)
	}
}

// householder is a QR factorisation by LAPACK's reflections, each panel of which is gathered as Qᴴ = (I + vᴴ·s·v)ᵀ.
// It halves a panel's columns recursively, so that nearly all its work is matrix products.
type householder[T Scalar] struct {
	// v starts as the transposed matrix, and each of its first rows turns into a reflection's vector.
	v Matrix[T]
	// s has an upper triangle on its diagonal for each panel. It has no other elements, and its rows overlap there.
	s Matrix[T]
	// r is the elements of R, if it is wanted.
	r     []T
	panel int
	spare [2][]T
	room  Room[T]
}

func newHouseholder[T Scalar](a Matrix[T], r []T, wanted int, room Room[T]) householder[T] {
	k := min(a.Rows, a.Cols)
	h := householder[T]{v: room.copyOf(a.transposed()), r: r, panel: panelFor(k)}
	h.s = Matrix[T]{Data: room.take(k*h.panel + k), Rows: k, Cols: k, Down: h.panel, Across: 1}
	for i := range h.spare {
		h.spare[i] = room.take(h.panel * max(a.Cols, wanted))
	}
	clear(h.s.Data)
	h.room = room
	for lo := 0; lo < k; lo += h.panel {
		hi := min(lo+h.panel, k)
		h.factor(lo, hi, wanted > 0 || hi < a.Cols)
		h.apply(lo, hi, h.v.rows(hi, a.Cols))
	}
	return h
}

// product is a·b, in one of the spare buffers.
func (h *householder[T]) product(buffer int, a, b Matrix[T]) Matrix[T] {
	c := packed(h.spare[buffer], a.Rows, b.Cols)
	h.room.multiply(c, a, b, false)
	return c
}

// factor leaves the triangle in s unfinished, unless it is to gather the reflections.
func (h *householder[T]) factor(lo, hi int, gather bool) {
	if hi-lo <= narrow {
		for j := lo; j < hi; j++ {
			h.reflect(j)
			h.join(lo, j, hi)
		}
		return
	}
	middle := lo + half(hi-lo)
	h.factor(lo, middle, true)
	h.apply(lo, middle, h.v.rows(middle, hi))
	if h.factor(middle, hi, gather); !gather {
		return
	}
	v := h.v.columns(middle, h.v.Cols)
	overlap := h.product(0, v.rows(lo, middle), v.rows(middle, hi).adjoint())
	h.room.multiply(h.s.rows(lo, middle).columns(middle, hi), h.product(1, h.s.square(lo, middle), overlap), h.s.square(middle, hi), false)
}

// join gathers reflection j with those from lo, and passes the rows after it, up to hi, through it.
func (h *householder[T]) join(lo, j, hi int) {
	v := h.v.columns(j, h.v.Cols)
	own := v.rows(j, j+1)
	weights := h.product(0, v.rows(lo, hi), own.adjoint())
	scale(weights.Data, h.s.at(j, j))
	for i := lo; i < j; i++ {
		row, sum := h.s.row(i), T(0)
		for k := i; k < j; k++ {
			sum += row[k] * weights.Data[k-lo]
		}
		row[j] = sum
	}
	h.room.multiply(v.rows(j+1, hi), weights.rows(j+1-lo, hi-lo), own, true)
}

// apply passes rows through the reflections from lo up to hi.
func (h *householder[T]) apply(lo, hi int, rows Matrix[T]) {
	if rows.Rows == 0 {
		return
	}
	v, c := h.v.rows(lo, hi).columns(lo, h.v.Cols), rows.columns(lo, h.v.Cols)
	h.room.multiply(c, h.product(1, h.product(0, c, v.adjoint()), h.s.square(lo, hi)), v, true)
}

// reflect finds the reflection that clears column j below the diagonal.
func (h *householder[T]) reflect(j int) {
	column := h.v.row(j)
	h.putColumn(j, column[:j])
	clear(column[:j])
	top, tau := reflection(column[j:])
	if h.s.row(j)[j] = 0 - conj(tau); h.r != nil {
		h.r[j*h.v.Rows+j] = fromReal[T](top)
	}
}

// putColumn sets the start of a column of R.
func (h *householder[T]) putColumn(j int, column []T) {
	if h.r == nil {
		return
	}
	for i, v := range column {
		h.r[i*h.v.Rows+j] = v
	}
}
