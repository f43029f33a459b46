// Package conv correlates and pools batches of images on one thread, without allocating.
//
// Correlation runs on the kernels of package gemm. Floats with 3×3 filters,
// stride 1 and enough channels use Winograd's F(2×2, 3×3), which needs 16
// products where the definition has 36 (winograd.go). Everything else gathers
// a cache-sized matrix of patches at a time (direct.go).
//
// The bits of an element do not depend on the block that it is computed in, on
// strides or on alignment. Winograd's rounding error is relative to the largest
// pixel and weight of a window, not to each product. NaNs and infinities come
// out as the definition gives them. Integers wrap, a sum of bools is an or of
// ands, and float16 can be pooled but not correlated.
package conv

//go:generate go run -C ../asmgen ./conv

import (
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Spec places the filters on the images.
type Spec struct {
	Stride int
	// PadTop and PadLeft are how far the first window starts before the images. They may be negative.
	PadTop, PadLeft int
	// OriginY and OriginX are where the block's first element lies in the whole result.
	OriginY, OriginX int
}

// Scratch is the number of bytes that [Correlate] needs, given the shapes of out and filters.
// It is enough for any smaller out too, and is under 7 MiB.
func Scratch(dtype nd.DType, out, filters []int, spec Spec) int {
	if suitsWinograd(dtype, filters, spec) {
		return total(winogradRooms(dtype, filters))
	}
	return total(directRooms(dtype, out, filters))
}

// Correlate sets out[n,f,y,x] to the sum over c, i and j of
// images[n, c, y*Stride+i-PadTop, x*Stride+j-PadLeft] * filters[f,c,i,j], with zeros outside the images.
// All three have one dtype. Out is packed, and scratch is aligned to 64 bytes.
//
// The filters are prepared once in each call, so large blocks are faster.
func Correlate(out, images, filters nd.View, spec Spec, scratch []byte) {
	if out.Len() == 0 {
		return
	}
	job := correlation{kernelsFor(out.DType), out, images, filters, spec}
	switch {
	case filters.Len() == 0:
		clear(out.Bytes())
	case suitsWinograd(out.DType, filters.Shape, spec):
		job.byWinograd(scratch)
	default:
		job.directly(scratch)
	}
}

// correlation is one call of [Correlate].
type correlation struct {
	kernels
	out, images, filters nd.View
	Spec
}

// kernels chooses the code for a dtype.
type kernels struct {
	dtype       nd.DType
	level       isa.Level
	size, lanes int
}

func kernelsFor(dtype nd.DType) kernels {
	k := kernels{dtype: dtype, size: dtype.Size(), lanes: 1}
	if isFloat(dtype) && isa.Current() != isa.Go {
		k.level, k.lanes = isa.Current(), isa.Current().VectorBytes()/k.size
	}
	return k
}

func isFloat(dtype nd.DType) bool { return dtype == nd.Float32 || dtype == nd.Float64 }

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// rooms is the sizes in bytes of the parts of the scratch.
type rooms [5]int

func total(sizes rooms) (bytes int) {
	for _, size := range sizes {
		bytes += nd.WholeLines(size)
	}
	return bytes
}

func divide(scratch []byte, sizes rooms) (parts [len(rooms{})][]byte) {
	for i, size := range sizes {
		parts[i], scratch = scratch[:size], scratch[nd.WholeLines(size):]
	}
	return parts
}

// index is the position of an element of a 4-D view in its data.
func index(v *nd.View, n, c, y, x int) int {
	return v.Offset + n*v.Strides[0] + c*v.Strides[1] + y*v.Strides[2] + x*v.Strides[3]
}

// result is the position of an element of out, whose strides along axes of length 1 may be anything.
func (c *correlation) result(n, f, y, x int) int {
	shape := c.out.Shape
	return c.out.Offset + ((n*shape[1]+f)*shape[2]+y)*shape[3] + x
}
