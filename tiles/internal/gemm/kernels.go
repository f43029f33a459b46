package gemm

import (
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// kernels chooses the code for a dtype. It uses switches, because a call
// through a function value would move the arguments to the heap.
type kernels struct {
	dtype nd.DType
	level isa.Level
	size  int // bytes in an element
	lanes int // elements in a vector
	// widest is the most vectors in a row of a tile, and the most rows of Y in a dotRun.
	widest int
}

func kernelsFor(dtype nd.DType) kernels {
	k := kernels{dtype: dtype, size: dtype.Size(), lanes: goLanes, widest: 4}
	if dtype == nd.Float32 || dtype == nd.Float64 {
		k.level = isa.Current()
	}
	if k.level != isa.Go {
		k.lanes = k.level.VectorBytes() / k.size
	}
	if k.level == isa.AVX2 { // which has half the registers
		k.widest = 2
	}
	return k
}

func (k *kernels) tileWidth() int { return k.widest * k.lanes }

// fullHeight is the number of rows in a tile of the greatest width.
const fullHeight = 6

// tileHeight is the tallest tile of at most the given rows for which there is a kernel.
func (k *kernels) tileHeight(vectors, rows int) int {
	heights := [...]uint8{0, 1, 2, 3, 4, 4, 6, 6, 8, 8, 8, 8, 12}
	tallest := [...]int{1: 12, 2: 12, 3: 8, 4: 6}[vectors]
	if vectors == k.widest {
		tallest = fullHeight
	}
	return int(heights[min(rows, tallest)])
}

func (k *kernels) tiles(run *tileRun) {
	switch {
	case k.level != isa.Go:
		vectorTiles(k.level, k.size, run)
	case k.dtype == nd.Float32:
		goTiles[float32](run)
	case k.dtype == nd.Float64:
		goTiles[float64](run)
	case k.size == 1:
		goTiles[uint8](run)
	case k.size == 2:
		goTiles[uint16](run)
	case k.size == 4:
		goTiles[uint32](run)
	default:
		goTiles[uint64](run)
	}
}

func (k *kernels) dots(run *dotRun) {
	switch {
	case k.level != isa.Go:
		vectorDots(k.level, k.size, run)
	case k.dtype == nd.Float32:
		goDots[float32](run)
	case k.dtype == nd.Float64:
		goDots[float64](run)
	case k.size == 1:
		goDots[uint8](run)
	case k.size == 2:
		goDots[uint16](run)
	case k.size == 4:
		goDots[uint32](run)
	default:
		goDots[uint64](run)
	}
}
