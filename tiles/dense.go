package tiles

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Dense is a rectangle of elements in memory: row-major, little-endian, and
// with each bool a byte of 0 or 1.
type Dense struct {
	dtype DType
	shape []int
	data  []byte
}

const noDType = "tiles: an array without a dtype has no elements"

// byteSize is the memory that an array takes.
func byteSize(dtype DType, shape []int) int {
	size, empty := dtype.Size(), slices.Contains(shape, 0)
	for _, length := range shape {
		high, low := bits.Mul64(uint64(size), uint64(length))
		if length < 0 || !empty && (high != 0 || low > math.MaxInt) {
			panic(fmt.Sprintf("tiles: shape %v has a negative length, or is too large", slices.Clone(shape)))
		}
		size = int(low)
	}
	return size
}

// NewDense allocates a zeroed array on the Go heap. Like make, it panics on a negative length.
func NewDense(dtype DType, shape ...int) *Dense {
	size := byteSize(dtype, shape)
	// Words keep the memory aligned for every dtype.
	data := nd.BytesOf(make([]uint64, (size+7)/8))[:size]
	return &Dense{dtype: dtype, shape: slices.Clone(shape), data: data}
}

// WrapBytes views the start of data as an array, without copying. The memory
// must be aligned for dtype. It panics if data is too short.
func WrapBytes(dtype DType, data []byte, shape ...int) *Dense {
	size := byteSize(dtype, shape)
	if len(data) < size {
		panic(fmt.Sprintf("tiles: %d bytes cannot hold %v%v", len(data), dtype, shape))
	}
	return &Dense{dtype: dtype, shape: slices.Clone(shape), data: data[:size:size]}
}

// Wrap views the start of values as an array, without copying. With no shape, that is
// the first value alone, as a scalar. It panics if values is too short.
func Wrap[T Element](values []T, shape ...int) *Dense {
	return WrapBytes(DTypeOf[T](), nd.BytesOf(values), shape...)
}

// Values is d's elements in row-major order, sharing d's memory. Like a type
// assertion, it panics if T does not hold d's dtype.
func Values[T Element](d *Dense) []T {
	if want := DTypeOf[T](); d.dtype != want {
		panic(fmt.Sprintf("tiles: Values[%v] of a %v array", want, d.dtype))
	}
	return nd.As[T](d.data)
}

// DType is the type of d's elements.
func (d *Dense) DType() DType { return d.dtype }

// Shape is d's length along each axis.
func (d *Dense) Shape() []int { return slices.Clone(d.shape) }

// Size is the number of elements.
func (d *Dense) Size() int { return nd.Count(d.shape) }

// Bytes is d's memory.
func (d *Dense) Bytes() []byte { return d.data }

// Float64 is element i in row-major order, converted from any dtype. Of a complex number it is the real part.
func (d *Dense) Float64(i int) float64 {
	switch d.dtype {
	case Float64:
		return nd.As[float64](d.data)[i]
	case Float32:
		return float64(nd.As[float32](d.data)[i])
	case Float16:
		return float64(nd.As[nd.Half](d.data)[i].Float32())
	case Uint64:
		return float64(nd.As[uint64](d.data)[i])
	case Complex64, Complex128:
		return real(d.Complex128(i))
	}
	return float64(d.Int64(i))
}

// Complex128 is element i in row-major order, converted from any dtype.
func (d *Dense) Complex128(i int) complex128 {
	switch d.dtype {
	case Complex128:
		return nd.As[complex128](d.data)[i]
	case Complex64:
		return complex128(nd.As[complex64](d.data)[i])
	}
	return complex(d.Float64(i), 0)
}

// SetComplex128 sets element i in row-major order, converting v to d's dtype. A real number takes the real part.
func (d *Dense) SetComplex128(i int, v complex128) {
	switch d.dtype {
	case Complex128:
		nd.As[complex128](d.data)[i] = v
	case Complex64:
		nd.As[complex64](d.data)[i] = complex64(v)
	case Bool:
		nd.As[bool](d.data)[i] = v != 0
	default:
		d.SetFloat64(i, real(v))
	}
}

// Int64 is element i in row-major order, converted from any dtype as Go converts. Of a time it is the count.
func (d *Dense) Int64(i int) int64 {
	switch d.stored() {
	case Bool, Uint8:
		return int64(d.data[i])
	case Int8:
		return int64(int8(d.data[i]))
	case Int16:
		return int64(nd.As[int16](d.data)[i])
	case Uint16:
		return int64(nd.As[uint16](d.data)[i])
	case Int32:
		return int64(nd.As[int32](d.data)[i])
	case Uint32:
		return int64(nd.As[uint32](d.data)[i])
	case Int64, Uint64:
		return nd.As[int64](d.data)[i]
	case Float16, Float32, Float64, Complex64, Complex128:
		return int64(d.Float64(i))
	}
	panic(noDType)
}

// SetFloat64 sets element i in row-major order, converting v to d's dtype.
func (d *Dense) SetFloat64(i int, v float64) {
	switch d.dtype {
	case Float64:
		nd.As[float64](d.data)[i] = v
	case Float32:
		nd.As[float32](d.data)[i] = float32(v)
	case Float16:
		nd.As[nd.Half](d.data)[i] = nd.HalfOf(v)
	case Bool:
		nd.As[bool](d.data)[i] = v != 0
	case Uint64:
		nd.As[uint64](d.data)[i] = uint64(v)
	case Complex64, Complex128:
		d.SetComplex128(i, complex(v, 0))
	default:
		d.SetInt64(i, int64(v))
	}
}

// SetInt64 sets element i in row-major order, converting v to d's dtype.
func (d *Dense) SetInt64(i int, v int64) {
	switch d.stored() {
	case Int8, Uint8:
		d.data[i] = uint8(v)
	case Int16, Uint16:
		nd.As[int16](d.data)[i] = int16(v)
	case Int32, Uint32:
		nd.As[int32](d.data)[i] = int32(v)
	case Int64, Uint64:
		nd.As[int64](d.data)[i] = v
	case Bool, Float16, Float32, Float64, Complex64, Complex128:
		d.SetFloat64(i, float64(v))
	default:
		panic(noDType)
	}
}

func (d *Dense) stored() DType { return DType(nd.DType(d.dtype).Stored()) }

func (d *Dense) view() nd.View { return nd.Packed(nd.DType(d.dtype), d.data, d.shape...) }

// CopyOverlap copies the elements that two pieces of one array have in common.
// dst holds the rectangle dstAt, and src holds srcAt.
//
// Seam: for packages plans and actors.
func CopyOverlap(dst *Dense, dstAt Extent, src *Dense, srcAt Extent) {
	if dst.dtype != src.dtype {
		panic(fmt.Sprintf("tiles: CopyOverlap from %v to %v", src.dtype, dst.dtype))
	}
	both := dstAt.Intersect(srcAt)
	to, from := dst.view(), src.view()
	to.Shape = both.Shape()
	from.Shape = to.Shape
	for axis, lo := range both.Lo {
		to.Offset += (lo - dstAt.Lo[axis]) * to.Strides[axis]
		from.Offset += (lo - srcAt.Lo[axis]) * from.Strides[axis]
	}
	nd.Copy(to, from)
}
