package expr

import (
	"math/big"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Int is a weak integer. It is an OverflowError for it to meet an integer dtype
// that cannot hold it, except in a comparison, which is exact.
func Int(v int) Array { return op("int").leaf(func() *node { return ops.Int(v) }) }

// BigInt is [Int] for an integer of any size.
func BigInt(v *big.Int) Array {
	return op("int").leaf(func() *node {
		refuseNil(v == nil, "integer")
		return ops.BigInt(v)
	})
}

// Float is a weak float. It makes float64 of integers, and leaves a float dtype as it is.
func Float(v float64) Array { return op("float").leaf(func() *node { return ops.Float(v) }) }

// Scalar is an array without axes, of T's dtype.
func Scalar[T tiles.Element](v T) Array {
	return op("scalar").leaf(func() *node { return graph.FromDense(tiles.Wrap([]T{v})) })
}

// FromSlice copies values in row-major order. Without a shape they make a vector; one length may be -1.
func FromSlice[T tiles.Element](values []T, shape ...int) Array {
	return op("array").leaf(func() *node {
		if shape == nil {
			shape = []int{len(values)}
		}
		shape = ops.Reshape(ops.Zeros(tiles.Bool, []int{len(values)}), shape).Shape
		return fromDense(tiles.Wrap(values, shape...))
	})
}

// FromDense copies an array in memory.
func FromDense(d *tiles.Dense) Array { return op("array").leaf(func() *node { return fromDense(d) }) }

func fromDense(d *tiles.Dense) *node {
	if d == nil {
		graph.Fail(tiles.ErrValue, "a nil *tiles.Dense holds no array")
	}
	if d.Size() == 0 {
		return ops.Zeros(d.DType(), d.Shape())
	}
	own := tiles.NewDense(d.DType(), d.Shape()...)
	copy(own.Bytes(), d.Bytes())
	return graph.FromDense(own)
}

// Zeros is an array of zeros.
func Zeros(dtype tiles.DType, shape ...int) Array {
	return op("zeros").leaf(func() *node { return ops.Zeros(dtype, slices.Clone(shape)) })
}

// Ones is an array of ones.
func Ones(dtype tiles.DType, shape ...int) Array {
	return op("ones").leaf(func() *node { return ops.Full(ops.Cast(ops.Int(1), dtype), slices.Clone(shape)) })
}

// Full repeats a value, which may be an array, to fill a shape. It has the value's dtype.
func Full(value Array, shape ...int) Array {
	shape = slices.Clone(shape)
	return op("full", shape).on(value, func(x *node) *node { return ops.Full(x, shape) })
}

// FullLike repeats a value to fill an array of a's shape and dtype.
func (a Array) FullLike(value Array) Array {
	return op("full_like").pair(a, value, func(x, v *node) *node { return ops.Full(ops.Cast(v, x.DType), x.Shape) })
}

// Arange counts from start, by step, up to but excluding stop. A dtype of 0 is int64 or float64, after T.
func Arange[T int | int64 | float64](dtype tiles.DType, start, stop, step T) Array {
	return op("arange").leaf(func() *node {
		if isFloat := T(1)/2 != 0; isFloat {
			return ops.ArangeFloats(dtype, float64(start), float64(stop), float64(step))
		}
		return ops.ArangeInts(dtype, int64(start), int64(stop), int64(step))
	})
}

// Count numbers the elements of a shape from 0, in row-major order.
func Count(dtype tiles.DType, shape ...int) Array {
	return op("count").leaf(func() *node { return ops.Count(dtype, slices.Clone(shape)) })
}

// Linspace is count evenly spaced values from start to stop, which is the last of them if endpoint is set.
func Linspace(start, stop Array, count int, endpoint bool) Array {
	return op("linspace", count, endpoint).pair(start, stop, func(x, y *node) *node { return ops.Linspace(x, y, count, endpoint) })
}

// Eye is a matrix with ones on the diagonal that lies offset columns right of the main one.
func Eye(dtype tiles.DType, rows, columns, offset int) Array {
	return op("eye").leaf(func() *node { return ops.Eye(dtype, rows, columns, offset) })
}

// GeomspaceOptions are the options of [Geomspace].
type GeomspaceOptions struct {
	// ExcludeStop is endpoint=False.
	ExcludeStop bool
}

// Geomspace is count numbers with a constant ratio from start to stop.
func Geomspace(start, stop float64, count int, opts GeomspaceOptions) Array {
	return op("geomspace").leaf(func() *node { return ops.Geomspace(start, stop, count, !opts.ExcludeStop) })
}
