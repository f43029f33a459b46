package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// block is a matrix in memory. Its strides count bytes.
type block struct {
	first    unsafe.Pointer
	row, col int
}

// blockOf checks the bounds of a view that is not empty, since the kernels do not.
func blockOf(v *nd.View, size int) block {
	down, across := (v.Shape[0]-1)*v.Strides[0], (v.Shape[1]-1)*v.Strides[1]
	_ = v.Data[(v.Offset+min(down, 0)+min(across, 0))*size]
	_ = v.Data[(v.Offset+max(down, 0)+max(across, 0)+1)*size-1]
	return block{unsafe.Pointer(&v.Data[v.Offset*size]), v.Strides[0] * size, v.Strides[1] * size}
}

func blockIn(room []byte, row, col int) block { return block{unsafe.Pointer(&room[0]), row, col} }

func (b block) at(i, j int) unsafe.Pointer { return unsafe.Add(b.first, i*b.row+j*b.col) }

// from is the part of b that starts at (i, j).
func (b block) from(i, j int) block { return block{b.at(i, j), b.row, b.col} }

func (b block) transposed() block { return block{b.first, b.col, b.row} }

func (b block) aligned() bool { return (uintptr(b.first)|uintptr(b.row))%nd.Line == 0 }

// span is the indices from lo up to hi.
type span struct{ lo, hi int }

func (s span) len() int             { return s.hi - s.lo }
func (s span) has(i int) bool       { return s.lo <= i && i < s.hi }
func (s span) covers(t span) bool   { return s.lo <= t.lo && t.hi <= s.hi }
func (s span) meet(t span) span     { return span{max(s.lo, t.lo), min(s.hi, t.hi)} }
func spanOf(lo, most, end int) span { return span{lo, min(lo+most, end)} }

// operand is a [Matrix] or its transpose.
type operand struct {
	pieces     []Piece
	rows, cols int
	size       int
	flipped    bool
}

func (o *operand) transposed() operand {
	return operand{o.pieces, o.cols, o.rows, o.size, !o.flipped}
}

// extent is the part of o that piece i holds.
func (o *operand) extent(i int) (rows, cols span) {
	p := &o.pieces[i]
	rows, cols = span{p.Row, p.Row + p.View.Shape[0]}, span{p.Col, p.Col + p.View.Shape[1]}
	if o.flipped {
		return cols, rows
	}
	return rows, cols
}

// memory is piece i, from the element at (row, col) of o onwards.
func (o *operand) memory(i, row, col int) block {
	p := &o.pieces[i]
	if o.flipped {
		return blockOf(&p.View, o.size).from(col-p.Row, row-p.Col).transposed()
	}
	return blockOf(&p.View, o.size).from(row-p.Row, col-p.Col)
}

// find returns the memory of o from (row, col) onwards, and the extent of its piece.
func (o *operand) find(row, col int) (b block, rows, cols span) {
	for i := range o.pieces {
		if rows, cols = o.extent(i); rows.has(row) && cols.has(col) {
			return o.memory(i, row, col), rows, cols
		}
	}
	panic("gemm: the pieces do not cover the matrix")
}

// byColumns reports whether o is stored as the transpose of a row-major matrix.
// A single row or column may have any stride across it, so it is asked last.
func (o *operand) byColumns() bool {
	verdict := false
	for i := range o.pieces {
		v := &o.pieces[i].View
		verdict = v.Strides[0] != 0 && abs(v.Strides[0]) < abs(v.Strides[1])
		if v.Shape[0] > 1 && v.Shape[1] > 1 {
			break
		}
	}
	return verdict
}

func abs(n int) int { return max(n, -n) }
