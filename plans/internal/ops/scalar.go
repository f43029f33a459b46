// Package ops composes NumPy's functions from the graph's primitives.
//
// Values, dtypes, shapes and errors are NumPy 2's. Bad input fails through
// [graph.Fail]. Every argument has its shape: package expr defers the calls on
// arrays that have none yet. An operation of several stages reads no more than
// [graph.Expander.TaskBytes] in one task, whatever the size of its arrays.
package ops

import (
	"math"
	"math/big"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Node is an array of the graph.
type Node = graph.Node

// hugeInt names a weak integer that needs more than 64 bits, and is held as a float64.
const hugeInt = "integer"

// Int is a weak integer.
func Int(v int) *Node { return weak(graph.Const(tiles.Int64, uint64(v))) }

// Float is a weak float.
func Float(v float64) *Node { return weak(graph.Const(tiles.Float64, math.Float64bits(v))) }

// Complex is a weak complex number.
func Complex(v complex128) *Node { return weak(graph.Scalar(tiles.Wrap([]complex128{v}))) }

// Bool is a boolean scalar, which every other dtype outranks.
func Bool(v bool) *Node {
	if v {
		return graph.Const(tiles.Bool, 1)
	}
	return graph.Const(tiles.Bool, 0)
}

// BigInt is a weak integer of any size.
func BigInt(v *big.Int) *Node {
	switch {
	case v.IsInt64():
		return weak(graph.Const(tiles.Int64, uint64(v.Int64())))
	case v.IsUint64():
		return weak(graph.Const(tiles.Uint64, v.Uint64()))
	}
	rounded, _ := v.Float64()
	if math.IsInf(rounded, 0) {
		graph.Fail(tiles.ErrOverflow, "int too large to convert to float")
	}
	return Float(rounded).Named(hugeInt)
}

func weak(n *Node) *Node {
	n.Weak = true
	return n
}

// Strong is x with a dtype of its own, as np.asarray gives a Python number.
func Strong(x *Node) *Node {
	if !x.Weak {
		return x
	}
	if x.Name == hugeInt {
		checkFits(x, tiles.Int64)
	}
	if !x.IsConst() {
		return graph.Map("cast", x.DType, x)
	}
	return graph.Scalar(Constant(x))
}

// Const is a scalar of the given dtype.
func Const(dtype tiles.DType, v float64) *Node {
	d := tiles.NewDense(dtype)
	d.SetFloat64(0, v)
	return graph.Scalar(d)
}

// Constant is the value of all x's elements, or nil if it is not known.
func Constant(x *Node) *tiles.Dense { return x.Constant() }

// AsType is Cast for a conversion that the user has asked for, which may drop imaginary parts or units.
func AsType(x *Node, dtype tiles.DType) *Node {
	if (x.DType.IsTime() || dtype.IsTime()) && x.DType.Kind() != dtype.Kind() {
		return convertTime(x, dtype)
	}
	if x.DType.IsComplex() && !x.Weak && !dtype.IsComplex() && dtype != tiles.Bool {
		x = Real(x)
	}
	return Cast(x, dtype)
}

// Cast converts x to dtype. A weak scalar must fit it. It refuses to drop imaginary parts
// or units, so a function that computes in floats refuses complex numbers and times with no code of its own.
func Cast(x *Node, dtype tiles.DType) *Node {
	if checkDType(dtype); x.DType.IsTime() || dtype.IsTime() {
		return castTime(x, dtype)
	}
	if x.DType.IsComplex() && !dtype.IsComplex() && dtype != tiles.Bool {
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('%v'); take the real part or the absolute value first", x.DType, dtype)
	}
	if x.Weak {
		checkFits(x, dtype)
	} else if x.DType == dtype {
		return x
	}
	from := Constant(x)
	// What a float outside an integer's range becomes is the kernel's to say.
	if from == nil || (isFloat(x.DType) && isInteger(dtype) && !inRange(from, dtype)) {
		return graph.Cast(x, dtype)
	}
	to := tiles.NewDense(dtype)
	switch {
	case isFloat(x.DType) || !isInteger(dtype):
		to.SetComplex128(0, from.Complex128(0))
	default:
		to.SetInt64(0, from.Int64(0))
	}
	return graph.Broadcast(graph.Scalar(to), x.Shape)
}

// checkFits refuses a weak scalar that an integer dtype cannot hold.
func checkFits(x *Node, dtype tiles.DType) {
	if x.Name == hugeInt && isInteger(dtype) {
		graph.Fail(tiles.ErrOverflow, "Python int too large to convert to %v", dtype)
	}
	v := Constant(x)
	if !isInteger(dtype) || v == nil { // A stand-in's number is checked when it is given.
		return
	}
	switch f := v.Float64(0); {
	case math.IsNaN(f):
		graph.Fail(tiles.ErrValue, "cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		graph.Fail(tiles.ErrOverflow, "cannot convert float infinity to integer")
	case !inRange(v, dtype):
		graph.Fail(tiles.ErrOverflow, "Python integer %v out of bounds for %v", integerOf(v), dtype)
	}
}

// integerOf truncates a finite scalar.
func integerOf(v *tiles.Dense) *big.Int {
	switch v.DType().Kind() {
	case 'f':
		i, _ := big.NewFloat(v.Float64(0)).Int(nil)
		return i
	case 'u':
		return new(big.Int).SetUint64(uint64(v.Int64(0)))
	}
	return big.NewInt(v.Int64(0))
}

// inRange reports whether an integer dtype holds a scalar, once it is truncated.
func inRange(v *tiles.Dense, dtype tiles.DType) bool {
	if f := v.Float64(0); math.IsNaN(f) || math.IsInf(f, 0) {
		return false
	}
	i, bits := integerOf(v), 8*dtype.Size()
	if dtype.Kind() == 'u' {
		return i.Sign() >= 0 && i.BitLen() <= bits
	}
	if i.Sign() < 0 {
		i.Not(i)
	}
	return i.BitLen() < bits
}

// overflows reports whether x is a weak integer that an integer dtype cannot hold.
func overflows(x *Node, dtype tiles.DType) bool {
	return x.Weak && isInteger(dtype) && Constant(x) != nil && !inRange(Constant(x), dtype)
}

// extreme is the lowest or highest scalar of a dtype.
func extreme(dtype tiles.DType, highest bool) *Node {
	if dtype.IsComplex() {
		bound := Constant(extreme(tiles.Float64, highest)).Float64(0)
		return Cast(Complex(complex(bound, bound)), dtype)
	}
	ones := ^uint64(0) >> (64 - 8*dtype.Size())
	switch kind := dtype.Kind(); {
	case kind == 'f' && highest:
		return Const(dtype, math.Inf(1))
	case kind == 'f':
		return Const(dtype, math.Inf(-1))
	case kind == 'b':
		return Bool(highest)
	case kind == 'i' && highest:
		return graph.Const(dtype, ones>>1)
	case kind == 'i':
		return graph.Const(dtype, ones>>1+1)
	case highest:
		return graph.Const(dtype, ones)
	}
	return graph.Const(dtype, 0)
}
