// Package stats composes the statistics, tests, distributions and distances of SciPy.
// It follows the rules of package ops.
package stats

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

type node = graph.Node

func half(x *node) *node { return ops.Mul(x, ops.Float(0.5)) }

func square(x *node) *node { return ops.Mul(x, x) }

func sqrt(x *node) *node { return ops.Apply("sqrt", x) }

func log(x *node) *node { return ops.Apply("log", x) }

func negative(x *node) *node { return ops.Apply("negative", x) }

// complement is 1 - x.
func complement(x *node) *node { return ops.Sub(ops.Int(1), x) }

func nan() *node { return ops.Float(math.NaN()) }

// overAll reduces every axis.
func overAll(name string, x *node) *node { return ops.Reduce(name, x, ops.ReduceOptions{}) }

// sample is x in its own float dtype, or else in float64.
func sample(x *node) *node {
	if x.DType.Kind() == 'f' {
		return ops.Strong(x)
	}
	return ops.Doubles("a statistic", x)
}

// count is the number of observations behind each result of a reduction.
func count(x *node, opts ops.ReduceOptions) float64 {
	return float64(graph.Count(ops.Lengths(x, ops.Axes(opts.Axes, x.Rank()))))
}

func mean(x *node, opts ops.ReduceOptions) *node {
	return ops.Reduce("mean", x, ops.ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims})
}

func deviations(x *node, axes []int) *node {
	return ops.Sub(x, mean(x, ops.ReduceOptions{Axes: axes, KeepDims: true}))
}

var epsilons = map[tiles.DType]float64{tiles.Float16: 0x1p-10, tiles.Float32: 0x1p-23, tiles.Float64: 0x1p-52}

// realSpread is the standard deviation, or NaN where that is only the rounding of a constant's mean.
func realSpread(x *node, opts ops.ReduceOptions) *node {
	spread, rounding := ops.Reduce("std", x, opts), ops.Mul(ops.Apply("absolute", mean(x, opts)), ops.Float(epsilons[x.DType]))
	return ops.Where(ops.Apply("less_equal", spread, rounding), nan(), spread)
}

// ZScore is each element's distance from the mean, in standard deviations.
func ZScore(x *node, opts ops.ReduceOptions) *node {
	x, opts.KeepDims = sample(x), true
	return ops.Div(deviations(x, opts.Axes), realSpread(x, opts))
}

// StandardError is that of the mean.
func StandardError(x *node, opts ops.ReduceOptions) *node {
	return ops.Div(ops.Reduce("std", sample(x), opts), ops.Float(math.Sqrt(count(x, opts))))
}

// StandardMoment is the mean of a power of the z-scores.
func StandardMoment(x *node, order int, opts ops.ReduceOptions) *node {
	x = sample(x)
	raised := func(x *node) *node { return ops.Apply("power", x, ops.Int(order)) }
	return ops.Div(mean(raised(deviations(x, opts.Axes)), opts), raised(realSpread(x, opts)))
}

// Ranks numbers the flattened elements in ascending order from 1, and gives ties their average.
func Ranks(x *node) *node {
	x = ops.Ravel(ops.Strong(x))
	sorted := sorting.Sort(x, 0, sorting.Options{})
	ends := ops.Add(sorting.SearchSorted(sorted, x, false), sorting.SearchSorted(sorted, x, true))
	return ops.Where(overAll("any", ops.Apply("not_equal", x, x)), nan(), half(ops.Add(ends, ops.Int(1))))
}
