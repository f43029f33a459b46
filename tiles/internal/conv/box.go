package conv

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// box is strided memory with three axes: planes, rows and columns. It counts in elements.
type box struct {
	data           []byte
	offset         int
	shape, strides [3]int
}

// slice keeps the indices from lo up to hi of an axis.
func (b box) slice(axis, lo, hi int) box {
	b.offset += lo * b.strides[axis]
	b.shape[axis] = hi - lo
	return b
}

// matrix is strided memory with two axes, which can be viewed without allocating.
type matrix struct {
	data           []byte
	offset         int
	shape, strides [2]int
}

func rowMajor(data []byte, offset, rows, cols, pitch int) matrix {
	return matrix{data, offset, [2]int{rows, cols}, [2]int{pitch, 1}}
}

// sheet is the first matrix of b that has the given axis and the columns.
func (b *box) sheet(axis int) matrix {
	return matrix{b.data, b.offset, [2]int{b.shape[axis], b.shape[2]}, [2]int{b.strides[axis], b.strides[2]}}
}

func (k *kernels) view(m *matrix) nd.View {
	return nd.View{DType: k.dtype, Data: m.data, Offset: m.offset, Shape: m.shape[:], Strides: m.strides[:]}
}

func (k *kernels) multiply(c, a, b *matrix, accumulate bool, scratch []byte) {
	gemm.MultiplyUniform(k.view(c),
		gemm.Matrix{Rows: a.shape[0], Cols: a.shape[1], Pieces: []gemm.Piece{{View: k.view(a)}}},
		gemm.Matrix{Rows: b.shape[0], Cols: b.shape[1], Pieces: []gemm.Piece{{View: k.view(b)}}},
		accumulate, scratch)
}

// copyBox copies to a box whose columns are adjacent, in as few sheets as it can.
func (k *kernels) copyBox(to, from box) {
	inner, outer := 0, 1
	if to.shape[1] > to.shape[0] {
		inner, outer = 1, 0
	}
	dst, src := to.sheet(inner), from.sheet(inner)
	for range to.shape[outer] {
		if src.strides[1] == 2 && k.level != isa.Go {
			k.copyEvens(&dst, &src)
		} else {
			gemm.Copy(k.view(&dst), k.view(&src))
		}
		dst.offset += to.strides[outer]
		src.offset += from.strides[outer]
	}
}

// copyEvens is pooling with a window of one element.
func (k *kernels) copyEvens(to, from *matrix) {
	k.poolColumns(to.shape[1], poolRun{
		to: k.pointer(to.data, to.offset), toNext: to.strides[0] * k.size,
		from: k.pointer(from.data, from.offset), fromNext: from.strides[0] * k.size,
		rows: to.shape[0], height: 1, width: 1, stride: 2,
	})
}

func (k *kernels) pointer(data []byte, element int) unsafe.Pointer {
	return unsafe.Pointer(&data[element*k.size])
}

// zeros is a row of the widest box, in any dtype.
var zeros [mostPixels]uint64

func (k *kernels) clearBox(b box) {
	if b.shape[1] > 0 && b.shape[2] > 0 {
		k.copyBox(b, box{nd.BytesOf(zeros[:]), 0, b.shape, [3]int{0, 0, 1}})
	}
}

// inside is the range of i below n for which first+i*step lies in [0, limit).
func inside(first, step, n, limit int) (lo, hi int) {
	if step == 1 {
		lo = min(max(-first, 0), n)
		return lo, max(min(limit-first, n), lo)
	}
	lo = min(ceilDiv(max(-first, 0), step), n)
	return lo, max(min(ceilDiv(max(limit-first, 0), step), n), lo)
}

// gather fills to with every Stride-th pixel of image n from (channel, y, x) on, and zeros outside the image.
func (c *correlation) gather(to box, n, channel, y, x int) {
	images, rows, cols := &c.images, to.shape[1], to.shape[2]
	top, bottom := inside(y, c.Stride, rows, images.Shape[2])
	left, right := inside(x, c.Stride, cols, images.Shape[3])
	middle := to.slice(1, top, bottom)
	if top < bottom && left < right {
		within := middle.slice(2, left, right)
		first := index(images, n, channel, y+top*c.Stride, x+left*c.Stride)
		strides := [3]int{images.Strides[1], c.Stride * images.Strides[2], c.Stride * images.Strides[3]}
		c.copyBox(within, box{images.Data, first, within.shape, strides})
	}
	c.clearBox(to.slice(1, 0, top))
	c.clearBox(to.slice(1, bottom, rows))
	c.clearBox(middle.slice(2, 0, left))
	c.clearBox(middle.slice(2, right, cols))
}
