// Package conv correlates and pools batches of images on one thread.
package conv

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Spec places the filters on the images.
type Spec struct {
	Stride int
	// PadTop and PadLeft are how far the first window starts before the images. They may be negative.
	PadTop, PadLeft int
	// OriginY and OriginX are where the block's first element lies in the whole result.
	OriginY, OriginX int
}

// Scratch is the number of bytes that [Correlate] needs, given the shapes of out and filters.
// It is enough for any smaller out too.
func Scratch(dtype nd.DType, out, filters []int, spec Spec) int { return 0 }

// Correlate sets out[n,f,y,x] to the sum over c, i and j of
// images[n, c, y*Stride+i-PadTop, x*Stride+j-PadLeft] * filters[f,c,i,j], with zeros outside the images.
// All three have one dtype, which is not float16. Out is packed, and scratch is aligned to 64 bytes.
func Correlate(out, images, filters nd.View, spec Spec, scratch []byte) {
	switch out.DType {
	case nd.Float32:
		correlate[float32](out, images, filters, spec)
	case nd.Float64:
		correlate[float64](out, images, filters, spec)
	case nd.Int8, nd.Uint8, nd.Bool:
		correlate[uint8](out, images, filters, spec)
	case nd.Int16, nd.Uint16:
		correlate[uint16](out, images, filters, spec)
	case nd.Int32, nd.Uint32:
		correlate[uint32](out, images, filters, spec)
	default:
		correlate[uint64](out, images, filters, spec)
	}
}

func index(v nd.View, n, c, y, x int) int {
	return v.Offset + n*v.Strides[0] + c*v.Strides[1] + y*v.Strides[2] + x*v.Strides[3]
}

func each(out nd.View, visit func(n, c, y, x int)) {
	h, w := out.Shape[2], out.Shape[3]
	for i := range out.Len() {
		visit(i/w/h/out.Shape[1], i/w/h%out.Shape[1], i/w%h, i%w)
	}
}

func correlate[T uint8 | uint16 | uint32 | uint64 | float32 | float64](out, images, filters nd.View, spec Spec) {
	pixels, weights := nd.As[T](images.Data), nd.As[T](filters.Data)
	each(out, func(n, f, y, x int) {
		var sum T
		for c := range filters.Shape[1] {
			for i := range filters.Shape[2] {
				for j := range filters.Shape[3] {
					var pixel T
					row, col := y*spec.Stride+i-spec.PadTop, x*spec.Stride+j-spec.PadLeft
					if row >= 0 && row < images.Shape[2] && col >= 0 && col < images.Shape[3] {
						pixel = pixels[index(images, n, c, row, col)]
					}
					sum += pixel * weights[index(filters, f, c, i, j)]
					if out.DType == nd.Bool {
						sum = min(sum, 1)
					}
				}
			}
		}
		nd.As[T](out.Data)[index(out, n, f, y, x)] = sum
	})
}

// MaxPool sets out[n,c,y,x] to the maximum of the size×size window of images at (y*stride, x*stride),
// clipped at the far edges. A NaN wins. Out is packed.
func MaxPool(out, images nd.View, size, stride int) {
	switch out.DType {
	case nd.Float32:
		pool[float32](out, images, size, stride)
	case nd.Float64:
		pool[float64](out, images, size, stride)
	case nd.Uint8, nd.Bool:
		pool[uint8](out, images, size, stride)
	case nd.Uint16:
		pool[uint16](out, images, size, stride)
	case nd.Uint32:
		pool[uint32](out, images, size, stride)
	case nd.Uint64:
		pool[uint64](out, images, size, stride)
	case nd.Int8:
		pool[int8](out, images, size, stride)
	case nd.Int16:
		pool[int16](out, images, size, stride)
	case nd.Int32:
		pool[int32](out, images, size, stride)
	case nd.Int64:
		pool[int64](out, images, size, stride)
	}
}

func pool[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](out, images nd.View, size, stride int) {
	pixels := nd.As[T](images.Data)
	each(out, func(n, c, y, x int) {
		best := pixels[index(images, n, c, y*stride, x*stride)]
		for i := y * stride; i < min(y*stride+size, images.Shape[2]); i++ {
			for j := x * stride; j < min(x*stride+size, images.Shape[3]); j++ {
				best = max(best, pixels[index(images, n, c, i, j)])
			}
		}
		nd.As[T](out.Data)[index(out, n, c, y, x)] = best
	})
}
