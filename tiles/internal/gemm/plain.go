package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Plain is a matrix of floats in one piece. Element (i, j) is Data[i*Down + j*Across], and no stride is negative.
// Its products read the operands where they lie and choose no method, so they suit what is small or has one row.
type Plain[T float32 | float64] struct {
	Data         []T
	Down, Across int
}

// first checks the bounds, since the kernels do not.
func (p Plain[T]) first(rows, cols int) unsafe.Pointer {
	_ = p.Data[(rows-1)*p.Down+(cols-1)*p.Across]
	return unsafe.Pointer(&p.Data[0])
}

func plainKernels[T float32 | float64]() kernels {
	if unsafe.Sizeof(T(0)) == 4 {
		return kernelsFor(nd.Float32)
	}
	return kernelsFor(nd.Float64)
}

// ByTiles sets c to the (m×depth)·(depth×n) product a·b, or adds that to it. No size is 0, and the
// columns of b and c are adjacent. Each element is summed from its first term to its last.
func ByTiles[T float32 | float64](c, a, b Plain[T], m, n, depth int, accumulate bool) {
	k, size := plainKernels[T](), int(unsafe.Sizeof(T(0)))
	from, by, to := a.first(m, depth), b.first(depth, n), c.first(m, n)
	run := tileRun{aRow: a.Down * size, aStep: a.Across * size, bStep: b.Down * size, cRow: c.Down * size, depth: depth, accumulate: bit(accumulate)}
	j := 0
	if wide := loneRowVectors * k.lanes; m == 1 && n >= wide && k.level != isa.Go {
		run.a, run.b, run.c, run.bNext, run.cNext = from, by, to, wide*size, wide*size
		run.rows, run.vectors, run.lastLanes, run.count = 1, loneRowVectors, k.lanes, n/wide
		k.tiles(&run)
		j, run.bNext = run.count*wide, 0
	}
	for ; j < n; j += k.tileWidth() {
		run.vectors, run.lastLanes = 1, min(k.tileWidth(), n-j)
		for run.lastLanes > k.lanes {
			run.vectors, run.lastLanes = run.vectors+1, run.lastLanes-k.lanes
		}
		for i := 0; i < m; i += run.rows * run.count {
			if run.rows, run.count = k.tileHeight(run.vectors, m-i), 1; m-i >= 2*run.rows {
				run.count = (m - i) / run.rows
			}
			run.aNext, run.cNext = run.rows*run.aRow, run.rows*run.cRow
			run.a, run.b, run.c = unsafe.Add(from, i*run.aRow), unsafe.Add(by, j*size), unsafe.Add(to, i*run.cRow+j*size)
			k.tiles(&run)
		}
	}
}

// ByDots is [ByTiles] for an a whose columns are adjacent and a b whose rows are. It sums in vector lanes.
func ByDots[T float32 | float64](c, a, b Plain[T], m, n, depth int, accumulate bool) {
	k, size := plainKernels[T](), int(unsafe.Sizeof(T(0)))
	run := dotRun{
		x: b.first(depth, n), xs: n, xRow: b.Across * size, xNext: 4 * b.Across * size, yRow: a.Down * size,
		outX: c.Across * size, outNext: 4 * c.Across * size, outY: c.Down * size, depth: depth, accumulate: bit(accumulate),
	}
	run.xAhead = run.xNext
	from, to := a.first(m, depth), c.first(m, n)
	for i := 0; i < m; i += k.widest {
		run.y, run.ys, run.out = unsafe.Add(from, i*run.yRow), min(k.widest, m-i), unsafe.Add(to, i*run.outY)
		k.dots(&run)
	}
}
