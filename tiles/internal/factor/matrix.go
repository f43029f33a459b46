// Package factor decomposes float64 matrices that fit in memory.
//
// LU, Cholesky and QR are recursions on the products of package gemm. So are the eigenvalue and singular
// value decompositions, but for small matrices: those take NumPy's steps in gonum's LAPACK, so that signs agree.
// Every function writes a row-major result, and reads arguments with any strides.
package factor

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Matrix is a strided view. Element (i, j) is Data[Offset + i*Down + j*Across].
type Matrix struct {
	Data         []float64
	Offset       int
	Rows, Cols   int
	Down, Across int
}

func packed(data []float64, rows, cols int) Matrix {
	return Matrix{Data: data[:rows*cols], Rows: rows, Cols: cols, Down: cols, Across: 1}
}

func (m Matrix) at(i, j int) float64 { return m.Data[m.Offset+i*m.Down+j*m.Across] }

// row needs adjacent columns.
func (m Matrix) row(i int) []float64 { return m.Data[m.Offset+i*m.Down:][:m.Cols] }

func (m Matrix) rows(lo, hi int) Matrix {
	m.Offset, m.Rows = m.Offset+lo*m.Down, hi-lo
	return m
}

func (m Matrix) columns(lo, hi int) Matrix {
	m.Offset, m.Cols = m.Offset+lo*m.Across, hi-lo
	return m
}

// square is a block on the diagonal.
func (m Matrix) square(lo, hi int) Matrix { return m.rows(lo, hi).columns(lo, hi) }

func (m Matrix) transposed() Matrix {
	m.Rows, m.Cols, m.Down, m.Across = m.Cols, m.Rows, m.Across, m.Down
	return m
}

func (m Matrix) view() nd.View {
	return nd.View{
		DType: nd.Float64, Data: nd.BytesOf(m.Data), Offset: m.Offset,
		Shape: []int{m.Rows, m.Cols}, Strides: []int{m.Down, m.Across},
	}
}

// copyTo packs m at the start of data.
func (m Matrix) copyTo(data []float64) Matrix {
	to := packed(data, m.Rows, m.Cols)
	to.set(m)
	return to
}

func (m Matrix) set(from Matrix) { nd.Copy(m.view(), from.view()) }

func (m Matrix) negate() {
	for i := range m.Rows {
		row := m.row(i)
		for j, v := range row {
			row[j] = 0 - v
		}
	}
}

// clearBelowDiagonal leaves the upper triangle.
func (m Matrix) clearBelowDiagonal() {
	for i := range m.Rows {
		clear(m.row(i)[:min(i, m.Cols)])
	}
}

// largest is the greatest magnitude, or NaN if there is one.
func largest(values []float64) float64 {
	most := 0.0
	for _, v := range values {
		most = max(most, math.Abs(v))
	}
	return most
}

// scaleByPower multiplies by a power of two, which changes no digit.
func scaleByPower(values []float64, exponent int) {
	floats.Scale(math.Ldexp(1, exponent/2), values) // in two steps, since the whole power may overflow
	floats.Scale(math.Ldexp(1, exponent-exponent/2), values)
}

// Room is scratch memory, aligned to 64 bytes.
type Room []float64

// take keeps the rest aligned.
func (r *Room) take(n int) []float64 {
	part := (*r)[:n]
	*r = (*r)[padded(n):]
	return part
}

func (r *Room) matrix(rows, cols int) Matrix { return packed(r.take(rows*cols), rows, cols) }

// identity has ones on its diagonal, whatever its shape.
func (r *Room) identity(rows, cols int) Matrix {
	m := r.matrix(rows, cols)
	clear(m.Data)
	for i := range min(rows, cols) {
		m.row(i)[i] = 1
	}
	return m
}

func (r *Room) copyOf(m Matrix) Matrix { return m.copyTo(r.take(m.Rows * m.Cols)) }

func padded(n int) int { return (n + 7) &^ 7 }

// multiply sets c, which overlaps neither factor, to a·b, or adds that to it.
func (r Room) multiply(c, a, b Matrix, accumulate bool) {
	operand := func(m Matrix) gemm.Matrix {
		return gemm.Matrix{Rows: m.Rows, Cols: m.Cols, Pieces: []gemm.Piece{{View: m.view()}}}
	}
	gemm.Multiply(c.view(), operand(a), operand(b), accumulate, nd.BytesOf(r))
}

func (r Room) subtractProduct(c, a, b Matrix) {
	c.negate()
	r.multiply(c, a, b, true)
	c.negate()
}
