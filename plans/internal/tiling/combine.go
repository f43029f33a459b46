package tiling

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// A task combines between minFanIn and maxFanIn partial results.
const minFanIn, maxFanIn = 4, 64

// combine adds the tree of stages that finishes an output whose reduced axes are cut.
// The tree depends on the grid alone, which is why sums have the same bits everywhere.
func combine(out *stage.Output, limits stage.Limits) {
	from := out.Stage
	if !out.IsSplit(from.Tile) {
		return
	}
	n := combiner(out)
	out.State = out.Step.Node.Op.GetReduce() != nil

	s := stage.New(make([]int, len(out.Axes)))
	s.Tile = slices.Clone(from.Tile)
	fanIn := min(max(int(float64(4*limits.Tile)/out.TileBytes(from.Tile)), minFanIn), maxFanIn)
	fanIn = min(fanIn, max(int(float64(2*limits.Tile)/layerBytes(out)), 2*minFanIn))
	for i, axis := range slices.Backward(out.Axes) {
		s.Domain[i] = n.Space[axis]
		if slices.Contains(n.Reduced, axis) {
			s.Tile[i] = min(s.Domain[i], fanIn)
			fanIn /= s.Tile[i]
		} else {
			s.Cuts[i] = from.Cuts[i]
		}
	}
	out.Combined = s.AddReader(n, out.Axes, out)
	s.Steps[0].Partial = true
	s.Block = chooseBlock(s, limits)
	combine(out.Combined, limits)
}

// layerBytes is the size of the partial results for one tile along the reduced axes. A file's chunks
// give them a layer at a time, so as many layers wait in memory as one task combines.
func layerBytes(out *stage.Output) float64 {
	layer := slices.Clone(out.Stage.Tile)
	for i, axis := range out.Axes {
		if !slices.Contains(out.Step.Node.Reduced, axis) {
			layer[i] = out.Stage.Domain[i]
		}
	}
	return out.TileBytes(layer)
}

// combiner is the node that reduces an output's partial results.
func combiner(out *stage.Output) *graph.Node {
	n := out.Step.Node
	counts := slices.Clone(n.Shape)
	for i, axis := range out.Axes {
		if slices.Contains(n.Reduced, axis) {
			counts[axis] = out.Stage.Count(i, out.Stage.Tile)
		}
	}
	partial := &graph.Node{Name: n.Name, DType: n.DType, Shape: counts, Space: counts}
	reduce := n.Op.GetReduce()
	if reduce == nil {
		op := "sum"
		if n.DType == tiles.Bool {
			op = "max"
		}
		sum := graph.Reduce(op, partial, n.Reduced)
		sum.Name, sum.Place = "combine", n.Place
		return sum
	}
	words := out.Words()
	partial.DType, partial.Shape = tiles.Uint64, slices.Concat([]int{words}, counts)
	merge := &messages.Reduce{Op: reduce.GetOp(), Element: reduce.GetElement(), Merge: true}
	return &graph.Node{
		Name: "combine", DType: n.DType, Shape: n.Shape, Space: counts, Reduced: n.Reduced, Place: n.Place,
		Args:  []*graph.Node{partial},
		Reads: [][]graph.Span{slices.Concat([]graph.Span{graph.Fixed(0, words)}, graph.Same(len(counts)))},
		Op:    &messages.Op{Kind: &messages.Op_Reduce{Reduce: merge}},
	}
}
