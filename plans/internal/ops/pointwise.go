package ops

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// pointwise applies a tile function that works element by element in one dtype.
func pointwise(name string, dtype tiles.DType, args ...*Node) *Node {
	shape := graph.BroadcastShape(args...)
	if graph.Count(shape) == 0 {
		return Zeros(dtype, shape)
	}
	reads := make([]graph.Arg, len(args))
	for i, x := range args {
		reads[i] = calls.Aligned(BroadcastTo(Cast(x, dtype), shape))
	}
	return graph.Call(calls.Builtin(name), dtype, shape, graph.Hints{Cost: 100}, reads...)
}

// rare is a function of SciPy's that has no instruction. It computes in float64.
func rare(name string, args []*Node) *Node {
	y := pointwise("special_"+name, tiles.Float64, args...)
	if t := ResultType(args...); t == tiles.Int64 || t == tiles.Float64 {
		return y
	}
	return Cast(y, Widened(widestFloat(args)))
}

// arithmetical is a function of the magnitudes of integers.
func arithmetical(name string, args []*Node) *Node {
	t := ResultType(args...)
	if IsInexact(t) || t == tiles.Bool && name != "bitwise_count" {
		failTypes(name, t)
	}
	sizes := castAll(args, t)
	if name == "bitwise_count" {
		if t.Size() == 8 {
			return bitCount(Cast(Apply("absolute", sizes[0]), tiles.Uint64))
		}
		return bitCount(Cast(Apply("absolute", Cast(sizes[0], Promote(t, tiles.Int32))), tiles.Uint32))
	}
	for i, x := range sizes {
		if t.Kind() == 'i' { // widened first, since the least number has no magnitude in its own dtype
			x = Apply("absolute", Cast(x, tiles.Int64))
		}
		sizes[i] = Cast(x, tiles.Uint64)
	}
	divisor := pointwise("gcd", tiles.Uint64, sizes...)
	if name == "gcd" {
		return Cast(divisor, t)
	}
	return Cast(Mul(Apply("floor_divide", sizes[0], divisor), sizes[1]), t)
}
