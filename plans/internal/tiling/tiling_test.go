package tiling

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans/internal/fuse"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

func total(n *network, choices []int) float64 {
	cost := 0.0
	for _, f := range n.factors {
		cost += n.at(f, choices)
	}
	return cost
}

// bruteForce tries every combination of choices.
func bruteForce(n *network) float64 {
	choices, least := make([]int, len(n.sizes)), math.Inf(1)
	for {
		least = min(least, total(n, choices))
		v := 0
		for ; v < len(choices); v++ {
			if choices[v] = (choices[v] + 1) % n.sizes[v]; choices[v] > 0 {
				break
			}
		}
		if v == len(choices) {
			return least
		}
	}
}

// randomStages is a small program over square arrays, with each operation a stage of its own.
func randomStages(r *rand.Rand, limits stage.Limits) []*stage.Stage {
	rank := 2 + r.IntN(2)
	shape := slices.Repeat([]int{[]int{0, 0, 1000, 100}[rank] * (2 + r.IntN(4))}, rank)
	values := []*graph.Node{graph.Map("negative", tiles.Float64, graph.Broadcast(graph.Const(tiles.Float64, 1), shape))}
	pick := func() *graph.Node { return values[max(r.IntN(len(values)), r.IntN(len(values)))] }
	for range 2 + r.IntN(3) {
		other := graph.Permute(pick(), r.Perm(rank))
		switch r.IntN(4) {
		case 0:
			other = graph.Reduce("sum", other, []int{r.IntN(rank)})
		case 1:
			values = append(values, graph.Contract(pick(), other))
			continue
		}
		values = append(values, graph.Map("add", tiles.Float64, pick(), other))
	}
	return stage.Sorted(fuse.Stages(values[len(values)-1:], limits, fuse.Options{}))
}

func TestTilingCostsWhatBruteForceFinds(t *testing.T) {
	limits, choices := stage.NewLimits(0, 0), 0
	for seed := range uint64(100) {
		n := newProblem(randomStages(rand.New(rand.NewPCG(seed, 0)), limits), limits).costs()
		want := bruteForce(n)
		if got := total(n, n.solve()); got > want*(1+1e-12) {
			t.Errorf("seed %d: the tiling costs %g, and brute force's %g", seed, got, want)
		}
		if want < total(n, make([]int, len(n.sizes))) {
			choices++
		}
	}
	if choices < 25 {
		t.Errorf("only %d programs gained from a look at their neighbours, so the test is too easy", choices)
	}
}

func TestDenseNetworksAreSolvedNearlyAsWell(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	n := &network{sizes: slices.Repeat([]int{6}, 6)}
	for a := range n.sizes {
		for b := range a {
			f := &factor{variables: []int{a, b}}
			for range 36 {
				f.costs = append(f.costs, 1+r.Float64())
			}
			n.factors = append(n.factors, f)
		}
	}
	if want, got := bruteForce(n), total(n, n.solve()); got > 1.1*want {
		t.Errorf("the choice costs %g, and brute force's %g", got, want)
	}
}
