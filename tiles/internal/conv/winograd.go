package conv

import (
	"math"
	"math/bits"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A cell is 2×2 pixels of the result, at even coordinates of the whole array. Its
// 4×4 input pixels and each 3×3 filter are transformed to 16 points. There the
// sum over channels is 16 matrix products, which are then transformed back. Each
// pixel of a cell is computed from its own window only, so cells can be cut anywhere.
const (
	points = 16
	// batchBytes is the length of a row of cells in those products: one panel of gemm's.
	batchBytes = 256
	// The pitches, in bytes, leave room for the last vector to overhang.
	pointPitch = batchBytes + nd.Line
	pixelPitch = 2*batchBytes + 3*nd.Line

	fewestChannels, mostChannels = 8, 512
)

func suitsWinograd(dtype nd.DType, filters []int, spec Spec) bool {
	return isFloat(dtype) && spec.Stride == 1 && filters[2] == 3 && filters[3] == 3 &&
		filters[1] >= fewestChannels && filters[1] <= mostChannels
}

// filterGroup is how many filters are transformed and kept at a time.
func filterGroup(size int, filters []int) int {
	return min(filters[0], 96, 2<<20/(points*filters[1]*size))
}

// spread is the distance in bytes between the matrices of two points. It is an
// odd number of cache lines, so that the 16 fall in different sets.
func spread(bytes int) int { return nd.WholeLines(bytes) | nd.Line }

func winogradRooms(dtype nd.DType, filters []int) rooms {
	size, channels := dtype.Size(), filters[1]
	group := filterGroup(size, filters)
	return rooms{
		points * spread(group*channels*size),
		points * spread(channels*pointPitch),
		points * spread(group*pointPitch),
		max(4*channels*pixelPitch, 2*group*pixelPitch, 9*group*channels*size),
		max(gemm.Scratch(dtype, group, batchBytes/size, channels), gemm.Scratch(dtype, points, 1024, 9)),
	}
}

// winograd computes the results of one group of filters.
type winograd struct {
	*correlation
	filter, count, channels int
	// The 16 matrices of the filters, of the images and of their products, equally spaced.
	factors, inputs, sums []byte
	pixels, gemmRoom      []byte
}

// strip is a row of adjacent cells within a batch.
type strip struct {
	n, y, x int // the first pixel in out; y and x may be -1
	column  int // of the first cell in the batch
	cells   int
}

func (c *correlation) byWinograd(scratch []byte) {
	parts := divide(scratch, winogradRooms(c.dtype, c.filters.Shape))
	all, group := c.filters.Shape[0], filterGroup(c.size, c.filters.Shape)
	top, left := -(c.OriginY & 1), -(c.OriginX & 1)
	rows, cols := ceilDiv(c.out.Shape[2]-top, 2), ceilDiv(c.out.Shape[3]-left, 2)
	cells := c.out.Shape[0] * rows * cols
	var room [batchBytes / 4]strip
	for filter := 0; filter < all; filter += group {
		w := winograd{c, filter, min(group, all-filter), c.filters.Shape[1], parts[0], parts[1], parts[2], parts[3], parts[4]}
		w.transformFilters()
		for first := 0; first < cells; first += batchBytes / c.size {
			strips, end := room[:0], min(first+batchBytes/c.size, cells)
			for cell := first; cell < end; cell += strips[len(strips)-1].cells {
				row, col := cell/cols, cell%cols
				strips = append(strips, strip{row / rows, top + row%rows*2, left + col*2, cell - first, min(cols-col, end-cell)})
			}
			w.batch(strips, end-first)
		}
	}
}

// filterTransform is the 16×9 matrix that takes a filter to its points.
func filterTransform[T float]() []byte {
	g := [4][3]T{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}
	product := make([]T, points*9)
	for i := range product {
		point, tap := i/9, i%9
		product[i] = g[point/4][tap/3] * g[point%4][tap%3]
	}
	return nd.BytesOf(product)
}

var filterTransforms = [...][]byte{4: filterTransform[float32](), 8: filterTransform[float64]()}

func (w *winograd) transformFilters() {
	windows := w.count * w.channels
	packed := w.weights(w.pixels, w.filter, w.count, 0, 9*w.channels)
	g := rowMajor(filterTransforms[w.size], 0, points, 9, 9)
	for first := 0; first < windows; first += 1024 {
		n := min(1024, windows-first)
		taps := matrix{packed.data, packed.offset + 9*first, [2]int{9, n}, [2]int{1, 9}}
		to := rowMajor(w.factors, first, points, n, len(w.factors)/points/w.size)
		w.multiply(&to, &g, &taps, false, w.gemmRoom)
	}
}

func (w *winograd) batch(strips []strip, cells int) {
	for _, s := range strips {
		w.transformInputs(s)
	}
	sums := rowMajor(w.sums, 0, w.count, cells, pointPitch/w.size)
	weights := rowMajor(w.factors, 0, w.count, w.channels, w.channels)
	inputs := rowMajor(w.inputs, 0, w.channels, cells, pointPitch/w.size)
	for range points {
		w.multiply(&sums, &weights, &inputs, false, w.gemmRoom)
		for _, m := range [...]*matrix{&sums, &weights, &inputs} {
			m.offset += len(m.data) / points / w.size
		}
	}
	for _, s := range strips {
		w.transformSums(s)
	}
}

// stage is scratch for the pixels of a strip.
func (w *winograd) stage(planes, rows, cols int) box {
	pitch := nd.WholeLines(cols*w.size) / w.size
	return box{w.pixels, 0, [3]int{planes, rows, cols}, [3]int{rows * pitch, pitch, 1}}
}

// transformAt describes one vector of cells, in the staged pixels and in the points.
func (w *winograd) transformAt(stage *box, matrices []byte, s strip, cell int) transform {
	return transform{
		pixels: w.pointer(stage.data, 2*cell), pixelRow: stage.strides[1] * w.size, pixelPlane: stage.strides[0] * w.size,
		points: w.pointer(matrices, s.column+cell), point: len(matrices) / points, pointPlane: pointPitch,
		planes: stage.shape[0],
	}
}

// transformInputs may overhang the strip, into columns that the next strip rewrites.
func (w *winograd) transformInputs(s strip) {
	stage := w.stage(w.channels, 4, 2*s.cells+2)
	w.gather(stage, s.n, 0, s.y-w.PadTop, s.x-w.PadLeft)
	for cell := 0; cell < s.cells; cell += w.lanes {
		t := w.transformAt(&stage, w.inputs, s, cell)
		w.toPoints(&t)
	}
}

func (w *winograd) transformSums(s strip) {
	stage := w.stage(w.count, 2, 2*ceilDiv(s.cells, w.lanes)*w.lanes)
	var notFinite uint64
	for cell := 0; cell < s.cells; cell += w.lanes {
		t := w.transformAt(&stage, w.sums, s, cell)
		w.toPixels(&t)
		notFinite |= t.notFinite << cell
	}
	height, width := w.out.Shape[2], w.out.Shape[3]
	top, bottom := inside(s.y, 1, 2, height)
	left, right := inside(s.x, 1, 2*s.cells, width)
	stage = stage.slice(1, top, bottom).slice(2, left, right)
	w.copyBox(box{w.out.Data, w.result(s.n, w.filter, s.y+top, s.x+left), stage.shape, [3]int{height * width, width, 1}}, stage)

	for ; notFinite != 0; notFinite &= notFinite - 1 {
		cell := bits.TrailingZeros64(notFinite)
		for x := max(2*cell, left); x < min(2*cell+2, right); x++ {
			for y := top; y < bottom; y++ {
				if w.size == 4 {
					repair[float32](w, s.n, s.y+y, s.x+x)
				} else {
					repair[float64](w, s.n, s.y+y, s.x+x)
				}
			}
		}
	}
}

// repair recomputes the results at a pixel that are not finite, because the
// transforms subtract an infinity from itself where the definition does not.
func repair[T float](w *winograd, n, y, x int) {
	out := nd.As[T](w.out.Data)
	for f := w.filter; f < w.filter+w.count; f++ {
		if at := w.result(n, f, y, x); math.IsNaN(float64(out[at] * 0)) {
			out[at] = byDefinition[T](w.correlation, n, f, y, x)
		}
	}
}

func byDefinition[T float](c *correlation, n, f, y, x int) (sum T) {
	pixels, weights := nd.As[T](c.images.Data), nd.As[T](c.filters.Data)
	for channel := 0; channel < c.filters.Shape[1] && !math.IsNaN(float64(sum)); channel++ {
		for tap := range 9 {
			var pixel T
			row, col := y+tap/3-c.PadTop, x+tap%3-c.PadLeft
			if row >= 0 && row < c.images.Shape[2] && col >= 0 && col < c.images.Shape[3] {
				pixel = pixels[index(&c.images, n, channel, row, col)]
			}
			sum += pixel * weights[index(&c.filters, f, channel, tap/3, tap%3)]
		}
	}
	return sum
}
