package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// tinySide is the most rows, columns or terms of a product for which choosing a method costs as much as the work.
const tinySide = 16

// Batch is Count products, whose matrices lie so many elements apart.
type Batch struct{ Count, A, B, C int }

// IsTiny reports whether an (m×k)·(k×n) product is small enough for [MultiplyTiny].
func IsTiny(m, n, k int) bool { return max(m, n, k) <= tinySide && min(m, n, k) > 0 }

// MultiplyTiny is [Multiply] for a batch of tiny matrices, and takes each tile of c through the whole batch
// in one call of a kernel. It does nothing, and reports false, unless they are tiny and b's columns adjacent.
func MultiplyTiny(c, a, b *nd.View, batch Batch, accumulate bool) bool {
	m, n, depth := a.Shape[0], b.Shape[1], a.Shape[1]
	if !IsTiny(m, n, depth) || n > 1 && b.Strides[1] != 1 || c.DType == nd.Bool {
		return false
	}
	size := c.DType.Size()
	from, by, to := blockOf(a, size), blockOf(b, size), blockOf(c, size)
	if last := batch.Count - 1; last > 0 {
		checkMoved(a, last*batch.A, size)
		checkMoved(b, last*batch.B, size)
		checkMoved(c, last*batch.C, size)
	}
	if c.DType.IsComplex() {
		return multiplyTinyComplex(c.DType, to, from, by, [3]int{m, n, depth}, batch, accumulate)
	}
	k := kernelsFor(c.DType)
	run := tileRun{
		aRow: from.row, aStep: from.col, bStep: by.row, cRow: to.row, depth: depth,
		aNext: batch.A * size, bNext: batch.B * size, cNext: batch.C * size,
	}
	if accumulate {
		run.accumulate = 1
	}
	// A group stays in the fastest cache while the tiles pass over it.
	const group = 16
	for first := 0; first < batch.Count; first += group {
		run.count = min(group, batch.Count-first)
		for j := 0; j < n; j += k.tileWidth() {
			cols := min(k.tileWidth(), n-j)
			run.vectors = (cols + k.lanes - 1) / k.lanes
			run.lastLanes = cols - (run.vectors-1)*k.lanes
			for i := 0; i < m; i += run.rows {
				run.rows = k.tileHeight(run.vectors, m-i)
				run.a = unsafe.Add(from.first, first*run.aNext+i*from.row)
				run.b = unsafe.Add(by.first, first*run.bNext+j*size)
				run.c = unsafe.Add(to.first, first*run.cNext+i*to.row+j*size)
				k.tiles(&run)
			}
		}
	}
	return true
}

// checkMoved checks the bounds of a view at another offset.
func checkMoved(v *nd.View, by, size int) {
	moved := *v
	moved.Offset += by
	blockOf(&moved, size)
}
