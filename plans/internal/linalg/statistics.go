package linalg

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// CovOptions are those of NumPy's cov. The arrays may be nil.
type CovOptions struct {
	// Other has more variables.
	Other *node
	// Columns is set if each column is a variable, and not each row.
	Columns bool
	DDof    float64
	// Frequencies repeat observations, and Weights say how reliable each is.
	Frequencies, Weights *node
}

// Cov is the matrix of covariances, or a scalar for one variable.
func Cov(x *node, opts CovOptions) *node { return ops.Squeeze(covariances(x, opts), nil) }

// CorrCoef is the matrix of Pearson's coefficients, or a scalar for one variable.
func CorrCoef(x *node, opts CovOptions) *node {
	c := covariances(x, opts)
	deviations := ops.Apply("sqrt", ops.Real(ops.Diagonal(c, 0, 0, 1)))
	c = ops.Div(ops.Div(c, ops.ExpandDims(deviations, 1)), deviations)
	return ops.Squeeze(ops.Partwise(c, func(part *node) *node { return ops.Clip(part, ops.Int(-1), ops.Int(1)) }), nil)
}

func covariances(x *node, opts CovOptions) *node {
	x = variables(x, opts.Columns)
	if y := opts.Other; y != nil {
		x = ops.Concatenate([]*node{x, variables(y, opts.Columns && ops.AtLeast(y, 2).Shape[0] != 1)}, 0)
	}
	count := columns(x)
	total, lost := ops.Const(tiles.Float64, float64(count)), ops.Const(tiles.Float64, opts.DDof)
	weighted := func(x *node) *node { return x }
	if opts.Frequencies != nil || opts.Weights != nil {
		reliability := observationWeights(opts.Weights, count, "aweights")
		weights := ops.Mul(observationWeights(opts.Frequencies, count, "fweights"), reliability)
		weighted = func(x *node) *node { return ops.Mul(x, weights) }
		total = ops.Sum(weights)
		lost = ops.Div(ops.Mul(lost, ops.Sum(weighted(reliability))), total)
	}
	centred := ops.Sub(x, ops.ExpandDims(ops.Div(ops.Sum(weighted(x), 1), total), 1))
	freedom := ops.Apply("maximum", ops.Sub(total, lost), ops.Int(0))
	return ops.Mul(ops.MatMul(centred, adjoint(weighted(centred))), ops.Div(ops.Int(1), freedom))
}

// variables has a row for each variable, in double precision.
func variables(x *node, inColumns bool) *node {
	switch x = ops.Cast(x, ops.Wide(x.DType)); {
	case x.Rank() > 2:
		graph.Fail(tiles.ErrValue, "an array of observations has at most 2 dimensions, not %d", x.Rank())
	case x.Rank() == 2 && inColumns:
		return transposed(x)
	}
	return ops.AtLeast(x, 2)
}

func observationWeights(w *node, count int, name string) *node {
	if w == nil {
		return ops.Full(ops.Const(tiles.Float64, 1), []int{count})
	}
	if w.Rank() != 1 || w.Size() != count {
		graph.Fail(tiles.ErrValue, "incompatible numbers of samples (%d) and %s %s", count, name, graph.ShapeString(w.Shape))
	}
	w = ops.Cast(w, tiles.Float64)
	if name == "fweights" {
		w = ops.Require(w, ops.Apply("equal", ops.Apply("rint", w), w), "fweights must be integer")
	}
	return ops.Require(w, ops.Apply("logical_not", ops.Apply("less", w, ops.Int(0))), name+" cannot be negative")
}

// PolyFit is LstSq's results for the polynomial of some degree through points, with the highest power first.
// The fifth is the coefficients' covariance, before it is scaled by the residuals. The weights may be nil.
func PolyFit(x, y, weights *node, degree int, fraction float64) []*node {
	switch {
	case degree < 0:
		graph.Fail(tiles.ErrValue, "expected deg >= 0")
	case x.Rank() != 1 || x.Size() == 0:
		graph.Fail(tiles.ErrType, "expected a non-empty 1D vector for x")
	case y.Rank() < 1 || y.Rank() > 2:
		graph.Fail(tiles.ErrType, "expected 1D or 2D array for y")
	case y.Shape[0] != x.Size():
		graph.Fail(tiles.ErrType, "expected x and y to have same length")
	case weights != nil && (weights.Rank() != 1 || weights.Size() != x.Size()):
		graph.Fail(tiles.ErrType, "expected w to be a vector as long as y")
	case fraction < 0:
		fraction = float64(x.Size()) * epsilon(resultType(x))
	}
	// byRow spreads a vector over y's columns.
	byRow := func(v *node) *node { return graph.Reshape(v, []int{v.Size(), 1}[:y.Rank()]) }
	powers := Vander(ops.Cast(x, ops.Wide(x.DType)), degree+1)
	if weights != nil {
		powers, y = ops.Mul(powers, ops.ExpandDims(weights, 1)), ops.Mul(y, byRow(ops.Cast(weights, tiles.Float64)))
	}
	scale := ops.Apply("sqrt", ops.Sum(ops.SquaredSize(powers), 0))
	powers = ops.Div(powers, scale)
	fit := LstSq(powers, y, fraction)
	fit[0] = ops.Div(fit[0], byRow(scale))
	return append(fit, ops.Div(Inv(ops.MatMul(transposed(powers), powers)), ops.Outer(scale, scale)))
}

// Up to fewPowers have a node each, and so fuse with what reads them.
const fewPowers = 32

// Vander has a column for each of the first powers of a vector, with the highest first.
func Vander(x *node, count int) *node {
	if x.Rank() != 1 {
		graph.Fail(tiles.ErrValue, "x must be a one-dimensional array or sequence.")
	}
	t := ops.Promote(x.DType, tiles.Int64)
	if count < 1 {
		return ops.Zeros(t, []int{x.Size(), count})
	}
	if count > fewPowers {
		shape := []int{x.Size(), count - 1}
		graph.CheckShape(shape)
		rising := ops.Scan("cumprod", ops.BroadcastTo(ops.ExpandDims(ops.Cast(x, t), 1), shape), 1, 0)
		return ops.Concatenate([]*node{ops.Flip(rising, []int{1}), ops.Full(ops.Const(t, 1), []int{x.Size(), 1})}, 1)
	}
	powers := make([]*node, count)
	powers[count-1] = ops.Full(ops.Const(t, 1), x.Shape)
	for i := count - 2; i >= 0; i-- {
		powers[i] = ops.Mul(powers[i+1], x)
	}
	return ops.Stack(powers, 1)
}

// PolyVal evaluates at x the polynomial whose coefficients lie along p's first axis, with the highest power first.
func PolyVal(p, x *node) *node {
	if p.Rank() == 0 {
		graph.Fail(tiles.ErrType, "iteration over a 0-d array")
	}
	x = ops.Strong(x)
	y := ops.Zeros(x.DType, x.Shape)
	for i := range p.Shape[0] {
		y = ops.Add(ops.Mul(y, x), graph.Reshape(ops.Range(p, 0, i, i+1), p.Shape[1:]))
	}
	return y
}

// PolyDer is the coefficients of a polynomial's derivative of some order.
func PolyDer(p *node, order int) *node {
	if p.Rank() != 1 || order < 0 {
		graph.Fail(tiles.ErrValue, "polyder() takes a vector of coefficients, and an order that is not negative")
	}
	for range min(order, p.Size()) {
		degree := p.Size() - 1
		p = ops.Mul(ops.Range(p, 0, 0, degree), ops.ArangeInts(tiles.Int64, int64(degree), 0, -1))
	}
	return p
}

// ScaledCovariance scales the covariance from [PolyFit] so that the reduced χ² of its points is 1.
func ScaledCovariance(covariance, solution, residuals *node, points int) *node {
	if solution.Rank() == 0 || points <= solution.Shape[0] {
		graph.Fail(tiles.ErrValue, "the number of data points must exceed order to scale the covariance matrix")
	}
	if solution.Rank() == 2 {
		covariance = ops.ExpandDims(covariance, -1)
	}
	return ops.Mul(covariance, ops.Div(residuals, ops.Int(points-solution.Shape[0])))
}
