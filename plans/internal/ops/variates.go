package ops

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// largestCount bounds the mean of a count, so that a float64 holds every draw exactly.
const largestCount = 1 << 52

// Gamma draws from the gamma distribution of a shape k, with scale 1.
func (s Stream) Gamma(k *Node, shape []int) *Node {
	return s.variates("gamma", shape, Require(Strong(k), Apply("logical_not", Apply("less", k, Int(0))), "shape < 0"), Int(0))
}

// Poisson draws counts with a mean.
func (s Stream) Poisson(mean *Node, shape []int) *Node {
	mean = within(mean, largestCount, "lam < 0, lam is NaN or lam is too large")
	return Cast(s.variates("poisson", shape, mean, Int(0)), tiles.Int64)
}

// Binomial draws the successes among some trials of probability p.
func (s Stream) Binomial(trials, p *Node, shape []int) *Node {
	trials = within(Cast(trials, tiles.Int64), largestCount, "n < 0 or n is too large")
	return Cast(s.variates("binomial", shape, trials, within(p, 1, "p < 0, p > 1 or p is NaN")), tiles.Int64)
}

// within is x as float64, checked to lie from 0 to a limit.
func within(x *Node, limit float64, complaint string) *Node {
	x = Cast(x, tiles.Float64)
	return Require(x, Apply("logical_and", Apply("greater_equal", x, Int(0)), Apply("less_equal", x, Float(limit))), complaint)
}

func (s Stream) variates(name string, shape []int, params ...*Node) *Node {
	args := []graph.Arg{calls.Aligned(s.draw("integers", tiles.Uint64, shape, 0))}
	for _, x := range params {
		args = append(args, calls.Aligned(BroadcastTo(Cast(x, tiles.Float64), shape)))
	}
	if graph.Count(shape) == 0 {
		return Zeros(tiles.Float64, shape)
	}
	return graph.Call(calls.Builtin(name), tiles.Float64, shape, graph.Hints{Cost: 200}, args...)
}
