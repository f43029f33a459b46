package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// move is the argument of the packing kernels. It describes the source, whose columns are adjacent.
type move struct {
	to, from       unsafe.Pointer
	toRow, fromRow int
	rows, cols     int
	ahead          int // how many bytes beyond each load to prefetch
}

// Copy sets dst to src, which has the same 2-D shape and does not overlap it.
// The columns of dst are adjacent.
func Copy(dst, src nd.View) {
	if rows, cols := dst.Shape[0], dst.Shape[1]; rows > 0 && cols > 0 {
		k := kernelsFor(dst.DType)
		k.copyBlock(blockOf(&dst, k.size), blockOf(&src, k.size), rows, cols)
	}
}

// panels is a matrix cut into strips of columns, each of which is a block.
type panels struct {
	block     // the first strip
	width int // columns in a strip
	next  int // bytes from one strip to the next
}

func (p panels) from(i, j int) block {
	return block{unsafe.Add(p.at(i, j%p.width), j/p.width*p.next), p.row, p.col}
}

// packRows copies part of o to room, as a row-major matrix.
func (k *kernels) packRows(room []byte, o *operand, rows, cols span) block {
	to := blockIn(room, k.pitch(cols.len()), k.size)
	k.pack(panels{block: to, width: cols.len()}, o, rows, cols)
	return to
}

// pitch is the number of bytes in a packed row.
func (k *kernels) pitch(cols int) int { return roundUp(cols, 16) * k.size }

// pack copies part of o from whichever pieces hold it.
func (k *kernels) pack(to panels, o *operand, rows, cols span) {
	for i := range o.pieces {
		r, c := o.extent(i)
		if r, c = r.meet(rows), c.meet(cols); r.len() <= 0 || c.len() <= 0 {
			continue
		}
		from := o.memory(i, r.lo, c.lo)
		band := r.len()
		if from.col == k.size && c.len() > to.width {
			band = copyAhead // finish a few rows before the next, to read memory in long runs
		}
		for row := r.lo; row < r.hi; row += band {
			for col := c.lo; col < c.hi; {
				n := min(to.width-(col-cols.lo)%to.width, c.hi-col)
				k.copyBlock(to.from(row-rows.lo, col-cols.lo), from.from(row-r.lo, col-c.lo), min(band, r.hi-row), n)
				col += n
			}
		}
	}
}

// copyAhead is how many rows ahead of itself a copy prefetches.
const copyAhead = 8

// copyBlock copies to a block whose columns are adjacent.
func (k *kernels) copyBlock(to, from block, rows, cols int) {
	switch {
	case from.col == k.size && k.level != isa.Go:
		vectorCopy(k.level, k.size, &move{to.first, from.first, to.row, from.row, rows, cols, copyAhead * from.row})
	case from.col == k.size:
		for i := range rows {
			copy(unsafe.Slice((*byte)(to.at(i, 0)), cols*k.size), unsafe.Slice((*byte)(from.at(i, 0)), cols*k.size))
		}
	case from.row == k.size && k.level != isa.Go && rows >= 4 && cols*k.size >= 32:
		k.transposeBlock(to, from, rows, cols)
	case k.size == 1:
		copyElements[uint8](to, from, rows, cols)
	case k.size == 2:
		copyElements[uint16](to, from, rows, cols)
	case k.size == 4:
		copyElements[uint32](to, from, rows, cols)
	default:
		copyElements[uint64](to, from, rows, cols)
	}
}

// transposeBlock covers ragged edges by copying the last whole groups again, moved up against them.
func (k *kernels) transposeBlock(to, from block, rows, cols int) {
	group := 32 / k.size
	part := func(i, j, rows, cols int) {
		vectorTranspose(k.level, k.size, &move{to.at(i, j), from.at(i, j), to.row, from.col, cols, rows, group * from.col})
	}
	strip := func(i, rows int) {
		part(i, 0, rows, cols)
		if cols%group != 0 {
			part(i, cols-group, rows, group)
		}
	}
	strip(0, rows)
	if rows%4 != 0 {
		strip(rows-4, 4)
	}
}

func copyElements[T number](to, from block, rows, cols int) {
	if rows > cols && cols < 8 {
		to, from, rows, cols = to.transposed(), from.transposed(), cols, rows
	}
	for i := range rows {
		dst, src := to.at(i, 0), from.at(i, 0)
		for j := range cols {
			*(*T)(unsafe.Add(dst, j*to.col)) = load[T](src, j*from.col)
		}
	}
}
