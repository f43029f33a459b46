package draws

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/linalg"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// Indices draws those of a choice, in a shape. It takes the choice's count and chances from that and from p, which may be nil.
func (s *Stream) Indices(choice variates.Choice, legacy bool, p *node, shape []int) *node {
	graph.CheckShape(shape)
	choice.Count, shape = graph.Count(shape), append([]int{}, shape...)
	var params []*node
	if p != nil {
		if p.Rank() != 1 || p.Size() != choice.Population {
			graph.Fail(tiles.ErrValue, "p must be 1-dimensional, with as many values as a has")
		}
		choice.Chances, params = uint8(p.DType), []*node{p}
	}
	recipe, err := choice.Recipe(legacy)
	graph.Check(err)
	for _, arg := range recipe.Args {
		params = append(params, graph.Const(tiles.DType(recipe.Sampler.DTypeOf(len(params))), arg.Bits()))
	}

	switch sampler := recipe.Sampler; {
	case p != nil && !choice.Distinct && choice.Count > 0:
		// The sampler would need all of p in each task.
		return sorting.Weighted(p, s.Draw(Sampler("random", legacy, 0), shape, nil))
	case !choice.Distinct:
		return s.Draw(sampler, shape, params)
	case sampler.Name == "order" || sampler.Name == "order_of_end":
		order := s.orders(sampler, nil, recipe.Length, int(recipe.Args[0].Bits()))
		return graph.Reshape(ops.Range(order, 0, recipe.From, recipe.From+choice.Count), shape)
	default:
		d := newDraw(sampler, nil, params)
		d.row = choice.Count
		return graph.Reshape(s.values(d), shape)
	}
}

// MultivariateNormal mixes normal values by a factor of the covariance.
func (s *Stream) MultivariateNormal(legacy bool, mean, covariance *node, method string, shape []int) *node {
	factor := CovarianceFactor(mean, covariance, method, legacy)
	normals := s.Draw(Sampler("standard_normal", legacy, 0), slices.Concat(shape, mean.Shape), nil)
	return ops.Add(mean, ops.MatMul(normals, ops.SwapAxes(factor, 0, 1)))
}

// CovarianceFactor is the f with f @ f.T = covariance that NumPy takes from its "svd", "eigh" or "cholesky".
func CovarianceFactor(mean, covariance *node, method string, legacy bool) *node {
	switch {
	case mean.Rank() != 1:
		graph.Fail(tiles.ErrValue, "mean must be 1 dimensional")
	case covariance.Rank() != 2 || covariance.Shape[0] != covariance.Shape[1]:
		graph.Fail(tiles.ErrValue, "cov must be 2 dimensional and square")
	case covariance.Shape[0] != mean.Size():
		graph.Fail(tiles.ErrValue, "mean and cov must have same length")
	case mean.DType.Kind() == 'c' || covariance.DType.Kind() == 'c':
		graph.Fail(tiles.ErrType, "mean and cov must not be complex")
	}
	covariance = ops.Cast(covariance, tiles.Float64)
	scaled := func(directions, variances *node) *node {
		return ops.Mul(directions, ops.Apply("sqrt", ops.Apply("absolute", variances)))
	}
	var factor *node
	switch method {
	case "svd":
		parts := linalg.SVD(covariance, false)
		if factor = scaled(parts[0], parts[1]); legacy {
			factor = scaled(ops.SwapAxes(parts[2], 0, 1), parts[1])
		}
	case "eigh":
		parts := linalg.Eigh(covariance, false)
		factor = scaled(parts[1], parts[0])
	case "cholesky":
		factor = linalg.Cholesky(covariance, false)
	default:
		graph.Fail(tiles.ErrValue, "method must be one of 'svd', 'eigh' and 'cholesky', not %q", method)
	}
	return factor
}
