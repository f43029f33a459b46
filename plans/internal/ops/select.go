package ops

import (
	"math"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Where takes a where the condition holds, and b elsewhere.
func Where(condition, a, b *Node) *Node {
	t := ResultType(a, b)
	return graph.Map("where", t, Cast(condition, tiles.Bool), Cast(a, t), Cast(b, t))
}

// Clip limits x to lo and hi, either of which may be nil.
func Clip(x, lo, hi *Node) *Node {
	x = Strong(x)
	// A weak integer beyond the dtype's range limits nothing.
	idle := func(limit *Node, sign float64) bool {
		return limit == nil || (overflows(limit, ResultType(x, limit)) && Constant(limit).Float64(0)*sign > 0)
	}
	switch noLo, noHi := idle(lo, -1), idle(hi, 1); {
	case noLo && noHi:
		return x
	case noLo:
		return Apply("minimum", x, hi)
	case noHi:
		return Apply("maximum", x, lo)
	}
	return Apply("minimum", Apply("maximum", Cast(x, ResultType(x, lo, hi)), lo), hi)
}

// Round rounds to a number of decimals, with ties to even.
func Round(x *Node, decimals int) *Node {
	switch {
	case isInteger(x.DType) && decimals >= 0:
		return x
	case isInteger(x.DType):
		return Cast(Round(Cast(x, tiles.Float64), decimals), x.DType)
	case x.DType.IsComplex():
		return Partwise(x, func(part *Node) *Node { return Round(part, decimals) })
	case decimals == 0:
		return Apply("rint", x)
	case x.DType == tiles.Bool:
		failTypes("round", x.DType)
	case decimals < 0:
		scale := Float(math.Pow10(-decimals))
		return Mul(Apply("rint", Div(x, scale)), scale)
	}
	scale := Float(math.Pow10(decimals))
	return Div(Apply("rint", Mul(x, scale)), scale)
}

var largestFinite = map[tiles.DType]float64{
	tiles.Float16: 65504, tiles.Float32: math.MaxFloat32, tiles.Float64: math.MaxFloat64,
}

// NanToNum replaces NaN and the infinities. Nil stands for zero and the largest finite values.
func NanToNum(x, nan, posInf, negInf *Node) *Node {
	if x.DType.IsComplex() {
		return Partwise(x, func(part *Node) *Node { return NanToNum(part, nan, posInf, negInf) })
	}
	if !isFloat(x.DType) {
		return x
	}
	x = Strong(x)
	replace := func(in, found, with *Node, usual float64) *Node {
		if with == nil {
			with = Float(usual)
		}
		return Where(found, Cast(with, x.DType), in)
	}
	out := replace(x, Apply("isnan", x), nan, 0)
	out = replace(out, Apply("equal", x, Float(math.Inf(1))), posInf, largestFinite[x.DType])
	return replace(out, Apply("equal", x, Float(math.Inf(-1))), negInf, -largestFinite[x.DType])
}

// IsClose tests |a - b| <= atol + rtol*|b|.
func IsClose(a, b *Node, rtol, atol float64, equalNaN bool) *Node {
	if !b.Weak {
		b = Cast(b, Inexact(b.DType))
	}
	t := Inexact(ResultType(a, b))
	a, b = Cast(a, t), Cast(b, t)
	near := Apply("less_equal", Apply("absolute", Sub(a, b)), Add(Float(atol), Mul(Float(rtol), Apply("absolute", b))))
	near = Apply("logical_or", Apply("logical_and", near, Apply("isfinite", b)), Apply("equal", a, b))
	if equalNaN {
		near = Apply("logical_or", near, Apply("logical_and", Apply("isnan", a), Apply("isnan", b)))
	}
	return near
}

// Require is x, but fails with a ValueError when it is evaluated where ok is false.
func Require(x, ok *Node, message string) *Node {
	return require(calls.Builtin("require"), x, ok, message)
}

// requireRange is [Require] with an OverflowError.
func requireRange(x, ok *Node, message string) *Node {
	return require(calls.Builtin("require", 1), x, ok, message)
}

func require(call *messages.Call, x, ok *Node, message string) *Node {
	call.Data = []byte(message)
	ok = graph.Broadcast(ok, x.Shape)
	return graph.Call(call, x.DType, x.Shape, graph.Hints{}, calls.Aligned(Strong(x)), calls.Aligned(ok))
}
