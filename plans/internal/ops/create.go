package ops

import (
	"cmp"
	"math"
	"math/big"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Full repeats a value, which may be an array, to fill a shape.
func Full(value *Node, shape []int) *Node { return BroadcastTo(Strong(value), shape) }

// Zeros is an array of zeros.
func Zeros(dtype tiles.DType, shape []int) *Node { return Full(Cast(Int(0), dtype), shape) }

// Ints is an int64 vector.
func Ints(values []int) *Node {
	d := tiles.NewDense(tiles.Int64, len(values))
	for i, v := range values {
		d.SetInt64(i, int64(v))
	}
	return graph.FromDense(d)
}

// ArangeInts counts from start up to but excluding stop.
func ArangeInts(dtype tiles.DType, start, stop, step int64) *Node {
	checkStep(step != 0)
	// The distance may not fit 64 bits.
	n := new(big.Int).Sub(big.NewInt(stop), big.NewInt(start))
	n.Add(n, big.NewInt(step-int64(cmp.Compare(step, 0)))).Quo(n, big.NewInt(step))
	length, _ := n.Float64()
	return progression(cmp.Or(dtype, tiles.Int64), BigInt(big.NewInt(start)), BigInt(big.NewInt(start+step)), length)
}

// ArangeFloats counts from start up to but excluding stop.
func ArangeFloats(dtype tiles.DType, start, stop, step float64) *Node {
	checkStep(step != 0)
	length := math.Ceil((stop - start) / step)
	if length == 0 && stop != start && (stop > start) == (step > 0) {
		length = 1
	}
	return progression(cmp.Or(dtype, tiles.Float64), Float(start), Float(start+step), length)
}

func checkStep(ok bool) {
	if !ok {
		graph.Fail(tiles.ErrValue, "arange: the step must not be zero")
	}
}

// progression continues two values as NumPy does, by their difference in the dtype.
func progression(dtype tiles.DType, first, second *Node, length float64) *Node {
	switch {
	case dtype.IsComplex():
		return Cast(progression(dtype.Part(), first, second, length), dtype)
	case math.IsNaN(length):
		graph.Fail(tiles.ErrValue, "arange: cannot compute length")
	case length > 1<<53:
		graph.Fail(tiles.ErrValue, "Maximum allowed size exceeded")
	case length <= 0:
		return Zeros(dtype, []int{0})
	case length == 1:
		return Full(Cast(first, dtype), []int{1})
	case dtype == tiles.Bool && length > 2:
		graph.Fail(tiles.ErrType, "arange() is only supported for booleans when the result has at most length 2.")
	}
	a, b := Constant(Cast(first, dtype)), Constant(Cast(second, dtype))
	start, step := graph.Const(tiles.Int64, uint64(a.Int64(0))), graph.Const(tiles.Int64, uint64(b.Int64(0)-a.Int64(0)))
	if t := Widened(dtype); isFloat(t) {
		start, step = Const(t, a.Float64(0)), Const(t, b.Float64(0)-a.Float64(0))
	}
	return Cast(affine(Cast(graph.Iota(int(length)), step.DType), step, start), dtype)
}

// affine is x*scale + shift, less the steps that are known to change nothing.
func affine(x, scale, shift *Node) *Node {
	shape := graph.BroadcastShape(x, scale, shift)
	if known := Constant(scale); known == nil || known.Float64(0) != 1 {
		x = Mul(x, scale)
	}
	if known := Constant(shift); known == nil || known.Float64(0) != 0 {
		x = Add(x, shift)
	}
	return graph.Broadcast(x, shape)
}

// Linspace is count evenly spaced values from start to stop, along a new first axis.
func Linspace(start, stop *Node, count int, endpoint bool) *Node {
	if count < 0 {
		graph.Fail(tiles.ErrValue, "Number of samples, %d, must be non-negative.", count)
	}
	t, shape := Inexact(ResultType(start, stop)), graph.BroadcastShape(start, stop)
	start, stop = Cast(start, t), Cast(stop, t)
	steps := count
	if endpoint {
		steps--
	}
	position := graph.Reshape(graph.Iota(count), calls.With(calls.Ones(len(shape)+1), 0, count))
	values := Add(Mul(Cast(position, t.Part()), Div(Sub(stop, start), Int(max(steps, 1)))), start)
	if endpoint && count > 1 {
		values = Where(Apply("equal", position, Int(steps)), stop, values)
	}
	return values
}

// Eye has ones on the diagonal that lies offset columns right of the main one.
func Eye(dtype tiles.DType, rows, columns, offset int) *Node {
	return Cast(diagonalTest("equal", rows, columns, offset), dtype)
}

// diagonalTest compares row+offset with column, at each place of a matrix.
func diagonalTest(comparison string, rows, columns, offset int) *Node {
	graph.CheckShape([]int{rows, columns})
	offset = min(max(offset, -rows-1), columns+1)
	row := graph.Reshape(affine(graph.Iota(rows), Int(1), Int(offset)), []int{rows, 1})
	return Apply(comparison, row, graph.Iota(columns))
}

// Count numbers the elements of a shape in row-major order.
func Count(dtype tiles.DType, shape []int) *Node {
	graph.CheckShape(shape)
	return Cast(graph.Reshape(graph.Iota(graph.Count(shape)), shape), dtype)
}

// Geomspace is count numbers with a constant ratio, whose ends are exact.
func Geomspace(start, stop float64, count int, endpoint bool) *Node {
	if start == 0 || stop == 0 {
		graph.Fail(tiles.ErrValue, "Geometric sequence cannot include zero")
	}
	sign := math.Copysign(1, start)
	exponent := func(bound float64) *Node { return Apply("log10", Const(tiles.Float64, bound/sign)) }
	x := Mul(Apply("power", Float(10), Linspace(exponent(start), exponent(stop), count, endpoint)), Float(sign))
	x = Assign(x, []Item{{Start: 0, Stop: 1, Step: 1}}, Float(start), "")
	if count > 1 && endpoint {
		return Assign(x, Along(0, Int(-1)), Float(stop), "")
	}
	return x
}
