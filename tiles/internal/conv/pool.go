package conv

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// MaxPool sets out[n,c,y,x] to the maximum of the size×size window of images at (y*stride, x*stride),
// clipped at the far edges. Every window starts inside the images. A NaN wins, and +0 beats -0. Out is packed.
func MaxPool(out, images nd.View, size, stride int) {
	if out.Len() == 0 {
		return
	}
	p := pooling{kernelsFor(out.DType), out, images, size, stride}
	switch out.DType {
	case nd.Float32:
		pool[float32](&p)
	case nd.Float64:
		pool[float64](&p)
	case nd.Bool, nd.Uint8:
		pool[uint8](&p)
	case nd.Uint16:
		pool[uint16](&p)
	case nd.Uint32:
		pool[uint32](&p)
	case nd.Uint64:
		pool[uint64](&p)
	case nd.Int8:
		pool[int8](&p)
	case nd.Int16:
		pool[int16](&p)
	case nd.Int32:
		pool[int32](&p)
	case nd.Int64:
		pool[int64](&p)
	case nd.Float16:
		poolHalves(&p)
	}
}

// pooling is one call of [MaxPool].
type pooling struct {
	kernels
	out, images    nd.View
	window, stride int
}

// extent is the length of the window for output i, along the given axis.
func (p *pooling) extent(axis, i int) int { return min(p.window, p.images.Shape[axis]-i*p.stride) }

// unclipped is the number of whole windows along an axis.
func (p *pooling) unclipped(axis int) int {
	_, count := inside(p.window-1, p.stride, p.out.Shape[axis], p.images.Shape[axis])
	return count
}

type ordered interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float
}

func pool[T ordered](p *pooling) {
	out, pixels := nd.As[T](p.out.Bytes()), nd.As[T](p.images.Data)
	channels, height, width := p.out.Shape[1], p.out.Shape[2], p.out.Shape[3]
	down, across := p.images.Strides[2], p.images.Strides[3]
	done := 0
	if p.level != isa.Go && across == 1 && p.stride <= 2 {
		done = p.unclipped(3)
	}
	for plane := range p.out.Shape[0] * channels {
		first := index(&p.images, plane/channels, plane%channels, 0, 0)
		if done > 0 {
			p.vectorPlane(p.out.Offset+plane*height*width, first, done)
		}
		for y := 0; y < height && done < width; y++ {
			row, rows := out[(plane*height+y)*width:][:width], p.extent(2, y)
			for x := done; x < width; x++ {
				row[x] = largest(pixels, first+(y*down+x*across)*p.stride, down, across, rows, p.extent(3, x))
			}
		}
	}
}

func largest[T ordered](pixels []T, first, down, across, rows, cols int) T {
	best := pixels[first]
	for i := range rows {
		for j := range cols {
			best = max(best, pixels[first+i*down+j*across])
		}
	}
	return best
}

func poolHalves(p *pooling) {
	out, pixels := nd.As[nd.Half](p.out.Bytes()), nd.As[nd.Half](p.images.Data)
	channels, height, width := p.out.Shape[1], p.out.Shape[2], p.out.Shape[3]
	for at := range out {
		plane, y, x := at/width/height, at/width%height, at%width
		first := index(&p.images, plane/channels, plane%channels, y*p.stride, x*p.stride)
		best := pixels[first].Float32()
		for i := range p.extent(2, y) {
			for j := range p.extent(3, x) {
				best = max(best, pixels[first+i*p.images.Strides[2]+j*p.images.Strides[3]].Float32())
			}
		}
		out[at] = nd.HalfOf(float64(best))
	}
}

// poolRun is the argument of the pooling kernel, which computes at most one vector
// in each of several rows. The stride is 1 or 2 elements; other strides count bytes.
type poolRun struct {
	to, from         unsafe.Pointer
	toNext, fromNext int // from one row of results to the next
	fromRow          int // from one row of a window to the next
	rows, cols       int
	height, width    int
	stride           int
	low, high        int // the lanes to load from two consecutive vectors
}

// poolBand is how many rows are finished at a time, so that they stay in cache.
const poolBand = 16

// vectorPlane pools the first cols columns of a plane, whose windows have their full width.
func (p *pooling) vectorPlane(to, from, cols int) {
	width, down, whole := p.out.Shape[3], p.images.Strides[2], p.unclipped(2)
	for y := 0; y < p.out.Shape[2]; {
		rows := max(min(poolBand, whole-y), 1)
		p.poolColumns(cols, poolRun{
			to: p.pointer(p.out.Data, to+y*width), toNext: width * p.size,
			from: p.pointer(p.images.Data, from+y*p.stride*down), fromNext: p.stride * down * p.size, fromRow: down * p.size,
			rows: rows, height: p.extent(2, y), width: p.window, stride: p.stride,
		})
		y += rows
	}
}

// poolColumns runs the kernel on any number of columns.
func (k *kernels) poolColumns(cols int, run poolRun) {
	to, from := run.to, run.from
	for x := 0; x < cols; x += k.lanes {
		run.to, run.from = unsafe.Add(to, x*k.size), unsafe.Add(from, x*run.stride*k.size)
		run.cols = min(k.lanes, cols-x)
		reach := (run.cols-1)*run.stride + 1
		run.low, run.high = min(reach, k.lanes), max(reach-k.lanes, 0)
		vectorPool(k.level, k.size, &run)
	}
}
