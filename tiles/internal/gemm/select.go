package gemm

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// selectRun is the argument of the select kernels. Strides count bytes.
type selectRun struct {
	c, b, index, spare unsafe.Pointer
	cRow, bRow         int
	first, rows, cols  int
	count              int
	// nonFinite is set by the kernel if B has a NaN or an infinity.
	nonFinite int
}

// SelectScratch is the number of bytes that [MultiplySelection] needs for n columns.
func SelectScratch(dtype nd.DType, n int) int { return roundUp(n*dtype.Size(), nd.Line) }

// MultiplySelection is [Multiply] for an A of zeros, but for a one in row index[k]-first of each
// column k, if there is such a row. That is a sum of B's rows by group. The columns of b are adjacent.
func MultiplySelection(c nd.View, index []int64, first int, b nd.View, accumulate bool, scratch []byte) {
	emptySum(&c, accumulate)
	if c.Len() == 0 || len(index) == 0 {
		return
	}
	k := kernelsFor(c.DType)
	to, from := blockOf(&c, k.size), blockOf(&b, k.size)
	clear(scratch[:c.Shape[1]*k.size])
	run := selectRun{
		c: to.at(0, 0), b: from.at(0, 0), index: unsafe.Pointer(&index[0]), spare: unsafe.Pointer(&scratch[0]),
		cRow: to.row, bRow: from.row, first: first, rows: c.Shape[0], cols: c.Shape[1], count: len(index),
	}
	k.selectRows(&run)
	switch {
	case run.nonFinite == 0:
	case c.DType == nd.Float32:
		spreadNaN[float32](&run)
	default:
		spreadNaN[float64](&run)
	}
}

func (k *kernels) selectRows(run *selectRun) {
	switch {
	case k.level != isa.Go && run.cols > 1:
		vectorSelect(k.level, k.size, run)
	case k.dtype == nd.Float32:
		goSelect[float32](run)
	case k.dtype == nd.Float64:
		goSelect[float64](run)
	case k.size == 1:
		goSelect[uint8](run)
	case k.size == 2:
		goSelect[uint16](run)
	case k.size == 4:
		goSelect[uint32](run)
	default:
		goSelect[uint64](run)
	}
}

func valuesAt[T number](first unsafe.Pointer, offset, length int) []T {
	return unsafe.Slice((*T)(unsafe.Add(first, offset)), length)
}

func goSelect[T number](run *selectRun) {
	if run.cols == 1 {
		goTally[T](run)
		return
	}
	for k, index := range unsafe.Slice((*int64)(run.index), run.count) {
		to := run.spare
		if row := index - int64(run.first); uint64(row) < uint64(run.rows) {
			to = unsafe.Add(run.c, int(row)*run.cRow)
		}
		sums := valuesAt[T](to, 0, run.cols)
		for j, v := range valuesAt[T](run.b, k*run.bRow, run.cols) {
			if sums[j] += v; v*0 != 0 {
				run.nonFinite = 1
			}
		}
	}
}

// goTally is goSelect for one column, as when groups are counted.
func goTally[T number](run *selectRun) {
	c, b, cRow, bRow, first, rows := run.c, run.b, run.cRow, run.bRow, int64(run.first), uint64(run.rows)
	for k, index := range unsafe.Slice((*int64)(run.index), run.count) {
		v := load[T](b, k*bRow)
		if row := index - first; uint64(row) < rows {
			*(*T)(unsafe.Add(c, int(row)*cRow)) += v
		}
		if v*0 != 0 {
			run.nonFinite = 1
		}
	}
}

// spreadNaN does what the zeros of A would have done: zero times an infinity is NaN.
func spreadNaN[T float32 | float64](run *selectRun) {
	for k, index := range unsafe.Slice((*int64)(run.index), run.count) {
		for j, v := range valuesAt[T](run.b, k*run.bRow, run.cols) {
			for row := 0; v*0 != 0 && row < run.rows; row++ {
				if int64(row+run.first) != index {
					valuesAt[T](run.c, row*run.cRow, run.cols)[j] = T(math.NaN())
				}
			}
		}
	}
}
