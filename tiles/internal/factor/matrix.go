// Package factor decomposes float64 and complex128 matrices that fit in memory.
//
// LU, Cholesky and QR are recursions on the products of package gemm. So are the eigenvalue and singular
// value decompositions, but for small matrices: those take NumPy's steps in gonum's LAPACK, so that signs agree.
// Idle threads help with large matrices (room.go), which changes no bit.
// Every function writes a row-major result, and reads arguments with any strides.
package factor

import (
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Matrix is a strided view. Element (i, j) is Data[Offset + i*Down + j*Across].
type Matrix[T Scalar] struct {
	Data         []T
	Offset       int
	Rows, Cols   int
	Down, Across int
	// conjugate is set if the elements are the conjugates of what is stored. Such a view has no [Matrix.row].
	conjugate bool
}

type reals = Matrix[float64]

func packed[T Scalar](data []T, rows, cols int) Matrix[T] {
	return Matrix[T]{Data: data[:rows*cols], Rows: rows, Cols: cols, Down: cols, Across: 1}
}

func (m *Matrix[T]) at(i, j int) T {
	x := m.Data[m.Offset+i*m.Down+j*m.Across]
	if isComplex[T]() && m.conjugate {
		return conj(x)
	}
	return x
}

// row needs adjacent columns. Like at, it is in inner loops, where a copy of m would show.
func (m *Matrix[T]) row(i int) []T { return m.Data[m.Offset+i*m.Down:][:m.Cols] }

func (m Matrix[T]) rows(lo, hi int) Matrix[T] {
	m.Offset, m.Rows = m.Offset+lo*m.Down, hi-lo
	return m
}

func (m Matrix[T]) columns(lo, hi int) Matrix[T] {
	m.Offset, m.Cols = m.Offset+lo*m.Across, hi-lo
	return m
}

// square is a block on the diagonal.
func (m Matrix[T]) square(lo, hi int) Matrix[T] { return m.rows(lo, hi).columns(lo, hi) }

func (m Matrix[T]) transposed() Matrix[T] {
	m.Rows, m.Cols, m.Down, m.Across = m.Cols, m.Rows, m.Across, m.Down
	return m
}

func (m Matrix[T]) conjugated() Matrix[T] {
	m.conjugate = isComplex[T]() && !m.conjugate
	return m
}

func (m Matrix[T]) adjoint() Matrix[T] { return m.transposed().conjugated() }

func (m Matrix[T]) view() nd.View {
	return nd.View{
		DType: dtypeOf[T](), Data: nd.BytesOf(m.Data), Offset: m.Offset,
		Shape: []int{m.Rows, m.Cols}, Strides: []int{m.Down, m.Across},
	}
}

// copyTo packs m at the start of data.
func (m Matrix[T]) copyTo(data []T) (to Matrix[T]) {
	to.pack(data, &m)
	return to
}

// pack makes m, which is zero, a packed copy of another matrix.
func (m *Matrix[T]) pack(data []T, from *Matrix[T]) {
	m.Data, m.Rows, m.Cols, m.Down, m.Across = data[:from.Rows*from.Cols], from.Rows, from.Cols, from.Cols, 1
	m.assign(from)
}

func (m Matrix[T]) set(from Matrix[T]) { m.assign(&from) }

// assign is set for inner loops.
func (m *Matrix[T]) assign(from *Matrix[T]) {
	const few = 160 // elements take less time than setting up a general copy
	switch {
	case m.Rows == 0 || m.Cols == 0:
	case m.Across == 1 && from.Across == 1 && m.Cols > narrow:
		for i := range m.Rows {
			copy(m.row(i), from.row(i))
		}
	case m.Rows*m.Cols <= few:
		for i := range m.Rows {
			to, at := m.Offset+i*m.Down, from.Offset+i*from.Down
			for range m.Cols {
				m.Data[to] = from.Data[at]
				to, at = to+m.Across, at+from.Across
			}
		}
	default:
		nd.Copy(m.view(), from.view())
	}
	if m.conjugate == from.conjugate {
		return
	}
	for i := range m.Rows {
		for j, at := 0, m.Offset+i*m.Down; j < m.Cols; j, at = j+1, at+m.Across {
			m.Data[at] = conj(m.Data[at])
		}
	}
}

func conjugate[T Scalar](values []T) {
	for i := 0; isComplex[T]() && i < len(values); i++ {
		values[i] = conj(values[i])
	}
}

func (m Matrix[T]) negate() {
	for i := range m.Rows {
		row := flat(m.row(i))
		for j, v := range row {
			row[j] = 0 - v
		}
	}
}

// clearBelowDiagonal leaves the upper triangle.
func (m Matrix[T]) clearBelowDiagonal() {
	for i := range m.Rows {
		clear(m.row(i)[:min(i, m.Cols)])
	}
}

// widened turns a realIdentity, whatever it now holds, into a matrix of T.
func widened[T Scalar](m reals) Matrix[T] {
	count := m.Rows * m.Cols
	wide := reinterpret[T](m.Data[:count*dtypeOf[T]().Size()/8])
	for i := count - 1; isComplex[T]() && i >= 0; i-- {
		wide[i] = fromReal[T](m.Data[i])
	}
	return packed(wide, m.Rows, m.Cols)
}

// asMatrixOf is m, whose elements are known to have some type.
func asMatrixOf[To, From Scalar](m Matrix[From]) Matrix[To] {
	return Matrix[To]{reinterpret[To](m.Data), m.Offset, m.Rows, m.Cols, m.Down, m.Across, m.conjugate}
}
