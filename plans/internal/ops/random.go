package ops

import (
	"math/big"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Stream names a sequence of random numbers. An array's element i, in row-major order, is its number i.
type Stream struct{ Seed, Number uint64 }

func (s Stream) draw(name string, dtype tiles.DType, shape []int, params ...int64) *Node {
	call := calls.Builtin(name)
	call.Ints = append([]int64{int64(s.Seed), int64(s.Number)}, params...)
	return graph.Call(call, dtype, shape, graph.Hints{Cost: 12})
}

// Floats draws from the distribution "uniform", on [0, 1), or "normal".
func (s Stream) Floats(distribution string, dtype tiles.DType, shape []int) *Node {
	if dtype != tiles.Float32 && dtype != tiles.Float64 {
		graph.Fail(tiles.ErrType, "Unsupported dtype %v for %s; use float32 or float64", dtype, distribution)
	}
	return s.draw(distribution, dtype, shape)
}

// Words draws 64 even bits for each element of a vector.
func (s Stream) Words(length int) *Node { return s.draw("integers", tiles.Uint64, []int{length}, 0) }

// Integers draws from lo up to but excluding hi. The bounds broadcast to the shape.
func (s Stream) Integers(dtype tiles.DType, lo, hi *Node, shape []int) *Node {
	if checkDType(dtype); IsInexact(dtype) {
		graph.Fail(tiles.ErrType, "Unsupported dtype %v for integers", dtype)
	}
	if lo.Rank() > 0 || hi.Rank() > 0 || Constant(lo) == nil || Constant(hi) == nil {
		return Cast(s.integersBetween(Cast(lo, tiles.Int64), Cast(hi, tiles.Int64), shape), dtype)
	}
	first, last := bound(lo), bound(hi)
	last.Sub(last, big.NewInt(1))
	if first.Cmp(last) > 0 {
		if graph.Count(shape) > 0 {
			graph.Fail(tiles.ErrValue, "low >= high")
		}
		return Zeros(dtype, shape)
	}
	checkBound("low", first, dtype)
	checkBound("high", last, dtype)
	// A span of 0 stands for all 2**64 values.
	span := last.Sub(last, first).Uint64() + 1
	offsets := Cast(s.draw("integers", tiles.Uint64, shape, int64(span)), accumulator(dtype))
	return Cast(affine(offsets, Int(1), BigInt(first)), dtype)
}

func checkBound(name string, v *big.Int, dtype tiles.DType) {
	if overflows(BigInt(v), dtype) || (dtype == tiles.Bool && (v.Sign() < 0 || v.BitLen() > 1)) {
		graph.Fail(tiles.ErrValue, "%s is out of bounds for %v", name, dtype)
	}
}

func bound(x *Node) *big.Int {
	if x.Name != hugeInt && IsInexact(x.DType) {
		checkFits(x, tiles.Int64)
	}
	return integerOf(Constant(x))
}

// integersBetween scales uniform floats, which is even to within a part in 2**53 of the range.
func (s Stream) integersBetween(lo, hi *Node, shape []int) *Node {
	span := BroadcastTo(Require(Sub(hi, lo), Apply("less", lo, hi), "low >= high"), shape)
	offsets := Cast(Mul(s.Floats("uniform", tiles.Float64, shape), span), tiles.Int64)
	return Add(Apply("minimum", offsets, Sub(span, Int(1))), lo)
}
