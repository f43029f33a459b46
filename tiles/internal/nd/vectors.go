package nd

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

//go:generate go run -C ../asmgen ./nd

// task is a kernel's work. Its strides count bytes.
type task struct {
	to, from       unsafe.Pointer
	toRow, fromRow int
	rows, columns  int // of the destination
	size           int
	next           uintptr // where the source of the next task is likely to start
}

// transpose copies a plane whose source is adjacent down the rows, unless it is smaller than a tile.
// The kernels cover a block with tiles, of which the last in each direction steps back. Those for lines are four times as tall.
func (p *plane) transpose(size int) bool {
	tileRows, tileColumns := 16/size, 32/size
	if size == 1 {
		tileColumns = 8
	}
	if isa.Current() == isa.Go || size > 8 || p.rows.n < tileRows || p.columns.n < tileColumns {
		return false
	}
	// A block uses whole cache lines on both sides, and few enough pages for the TLB.
	const blockRows, blockBytes = 256, 64
	tall := p.rows.n >= 4*tileRows
	if tall {
		tileRows *= 4
	}
	for i := 0; i < p.rows.n; i += blockRows {
		top := min(i, p.rows.n-tileRows)
		for j, width := 0, blockBytes/size; j < p.columns.n; j += width {
			left := min(j, p.columns.n-tileColumns)
			b := p.part(top, left, min(blockRows, p.rows.n-top), min(width, p.columns.n-left))
			next := uintptr(b.from) + uintptr(width*b.columns.from)
			if args := (task{b.to, b.from, b.rows.to, b.columns.from, b.rows.n, b.columns.n, size, next}); tall {
				vectorTransposeLines(isa.Current(), &args)
			} else {
				vectorTranspose(isa.Current(), &args)
			}
		}
	}
	return true
}

// fillByVectors does the work of fillRows, unless the rows are shorter than 16 bytes.
func fillByVectors(p *plane, size int) bool {
	if isa.Current() == isa.Go || p.columns.n*size < 16 {
		return false
	}
	vectorFill(isa.Current(), &task{p.to, p.from, p.rows.to, p.rows.from, p.rows.n, p.columns.n, size, 0})
	return true
}
