package expr

import (
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/stats"
)

// LogSoftmax is a less its [Array.LogSumExp] over the option Axes. The softmax is the exponential of that.
func (a Array) LogSoftmax(opts ReduceOptions) Array {
	return op("log_softmax").summary(a, opts, func(x *node, o ops.ReduceOptions) *node { return ops.LogSoftmax(x, o.Axes) })
}

// Ndtr is the chance that a standard normal value is below a, in a's precision.
func (a Array) Ndtr() Array { return op("ndtr").on(a, stats.Ndtr) }

// Factorial is Γ(a + 1) in float64, and 0 where a is negative.
func (a Array) Factorial() Array { return op("factorial").on(a, ops.Factorial) }

// XLogY is a·log(y), and 0 where a is, unless y is NaN.
func (a Array) XLogY(y Array) Array { return op("xlogy").pair(a, y, ops.XLogY) }

// Modf splits each element into two parts with its sign.
func (a Array) Modf() (fraction, whole Array) {
	parts := op("modf").several(2, []Array{a}, func(x []*node) []*node { return ops.Modf(x[0]) })
	return parts[0], parts[1]
}

// Same is [Array.Eq], but NaN equals NaN.
func (a Array) Same(b Array) Array { return op("same").pair(a, b, ops.Same) }

// ArrayEqual is a scalar that tells whether a and b have the same shape and elements.
func (a Array) ArrayEqual(b Array) Array {
	return op("array_equal").pair(a, b, func(x, y *node) *node { return ops.ArrayEqual(x, y, false) })
}

// ArraySame is [Array.ArrayEqual], but NaN equals NaN.
func (a Array) ArraySame(b Array) Array {
	return op("array_same").pair(a, b, func(x, y *node) *node { return ops.ArrayEqual(x, y, true) })
}
