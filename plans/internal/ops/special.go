package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Doubles is x in float64, for something that takes only real numbers.
func Doubles(user string, x *Node) *Node {
	if x.DType.IsComplex() || x.DType.IsTime() {
		graph.Fail(tiles.ErrType, "%s takes real numbers, not %v", user, x.DType)
	}
	return Cast(x, tiles.Float64)
}

// LogSoftmax is x less the logarithm of the sum of its exponentials over some axes.
func LogSoftmax(x *Node, axes []int) *Node {
	opts := ReduceOptions{Axes: axes, KeepDims: true}
	x = Sub(x, Reduce("max", x, opts))
	return Sub(x, Apply("log", Reduce("sum", Apply("exp", x), opts)))
}

// Factorial is Γ(n + 1), and 0 for a negative n.
func Factorial(n *Node) *Node {
	n = Doubles("factorial()", n)
	return Where(Apply("less", n, Int(0)), Int(0), Apply("gamma", Add(n, Int(1))))
}

// XLogY is x·log(y), and 0 where x is, unless y is NaN.
func XLogY(x, y *Node) *Node {
	vanishes := Apply("bitwise_and", Apply("equal", x, Int(0)), Apply("equal", y, y))
	return Where(vanishes, Int(0), Mul(x, Strong(Apply("log", y))))
}

// Modf is the fractional and the whole part, both with x's sign.
func Modf(x *Node) []*Node {
	x = Cast(x, Promote(x.DType, tiles.Float16))
	whole := Apply("trunc", x)
	return []*Node{Apply("copysign", Where(Apply("equal", x, whole), Int(0), Sub(x, whole)), x), whole}
}

// Same is a == b, where NaN equals NaN.
func Same(a, b *Node) *Node {
	return Apply("bitwise_or", Apply("equal", a, b), Apply("bitwise_and", Apply("not_equal", a, a), Apply("not_equal", b, b)))
}

// ArrayEqual tests whether two arrays have the same shape and elements.
func ArrayEqual(a, b *Node, equalNaN bool) *Node {
	switch {
	case !slices.Equal(a.Shape, b.Shape):
		return Bool(false)
	case equalNaN:
		return Reduce("all", Same(a, b), ReduceOptions{})
	}
	return Reduce("all", Apply("equal", a, b), ReduceOptions{})
}
