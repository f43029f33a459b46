package sorting

import (
	"math/rand/v2"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// fewDraws is the most distinct indices that are drawn while the graph is built, which spares a sort.
const fewDraws = 1 << 16

// Permutation is x in a random order along an axis.
func Permutation(s ops.Stream, x *node, axis int) *node {
	length := x.Shape[ops.Axis(axis, x.Rank())]
	return ops.Take(x, distinctIndices(s, length, length), axis)
}

// Choice draws indices of x's first axis to fill a shape, with the probabilities p unless they are nil.
func Choice(s ops.Stream, x, p *node, replace bool, shape []int) *node {
	graph.CheckShape(shape)
	length, count := x.Shape[ops.Axis(0, x.Rank())], graph.Count(shape)
	switch {
	case length == 0 && count > 0:
		graph.Fail(tiles.ErrValue, "a cannot be empty unless no samples are taken")
	case !replace && count > length:
		graph.Fail(tiles.ErrValue, "Cannot take a larger sample than population when replace is False")
	case p != nil && p.Rank() != 1:
		graph.Fail(tiles.ErrValue, "p must be 1-dimensional")
	case p != nil && p.Size() != length:
		graph.Fail(tiles.ErrValue, "a and p must have same size")
	}
	var indices *node
	switch {
	case count == 0:
		indices = ops.Zeros(tiles.Int64, shape)
	case p == nil && replace:
		indices = s.Integers(tiles.Int64, ops.Int(0), ops.Int(length), shape)
	case p == nil:
		indices = distinctIndices(s, length, count)
	case replace:
		indices = Weighted(p, s.Floats("uniform", tiles.Float64, shape))
	default:
		indices = earliest(s, checkedProbabilities(p), count)
	}
	return ops.Take(x, graph.Reshape(indices, shape), 0)
}

// Weighted turns uniform values into indices that have the probabilities p.
func Weighted(p, uniforms *node) *node {
	cumulative := ops.Scan("cumsum", checkedProbabilities(p), 0, 0)
	return SearchSorted(ops.Div(cumulative, ops.Range(cumulative, 0, p.Size()-1, p.Size())), uniforms, true)
}

// distinctIndices is the start of a random permutation.
func distinctIndices(s ops.Stream, length, count int) *node {
	if count > fewDraws {
		return ops.Range(ArgSort(s.Words(length), 0, Options{}), 0, 0, count)
	}
	// This is Fisher and Yates's shuffle, holding only the places that have changed.
	var seed [32]byte
	copy(seed[:], tiles.Wrap([]uint64{s.Seed, s.Number}, 2).Bytes())
	source, moved, drawn := rand.New(rand.NewChaCha8(seed)), map[int]int{}, make([]int, count)
	at := func(place int) int {
		if index, ok := moved[place]; ok {
			return index
		}
		return place
	}
	for i := range drawn {
		j := i + source.IntN(length-i)
		drawn[i], moved[j] = at(j), at(i)
	}
	return ops.Ints(drawn)
}

// earliest draws without replacement: each index waits an exponential time whose rate is its probability.
func earliest(s ops.Stream, p *node, count int) *node {
	enough := ops.Apply("greater_equal", ops.Reduce("count_nonzero", p, ops.ReduceOptions{}), ops.Int(count))
	waits := ops.Apply("absolute", ops.Div(ops.Apply("log", s.Floats("uniform", tiles.Float64, p.Shape)), p))
	return ops.Require(ops.Range(ArgSort(waits, 0, Options{}), 0, 0, count), enough, "Fewer non-zero entries in p than size")
}

// checkedProbabilities is p as float64, which fails unless it is a distribution.
func checkedProbabilities(p *node) *node {
	// As in NumPy, the sum may be off by the root of the dtype's epsilon.
	tolerance := 0x1p-26
	switch p.DType {
	case tiles.Float32:
		tolerance = 3.5e-4
	case tiles.Float16:
		tolerance = 0x1p-5
	}
	p = ops.Cast(p, tiles.Float64)
	p = ops.Require(p, ops.Apply("greater_equal", p, ops.Int(0)), "Probabilities are not non-negative, or contain NaN")
	return ops.Require(p, ops.IsClose(ops.Sum(p), ops.Float(1), 0, tolerance, false), "Probabilities do not sum to 1")
}
