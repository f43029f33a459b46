package ops

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// KeepWhere keeps the indices of an axis at which a vector is true. It counts them now, chunk by chunk.
func KeepWhere(e graph.Expander, x, mask *Node, axis int) *Node {
	if mask.Size() == 0 {
		return x
	}
	if mayTakeRuns(e, x, mask, axis) && x.Kept == nil {
		var flags *tiles.Dense
		mask, flags = listed(e, mask)
		if rows := takeRuns(e, x, runsWhere(flags), axis); rows != nil {
			return rows
		}
	}
	rows := x
	x, mask = beforeMerging(e, x, mask)
	chunk, starts := countByChunk(e, x, mask, axis)
	shape := calls.With(rows.Shape, axis, starts[len(starts)-1])
	switch {
	case graph.Count(shape) == 0:
		return Zeros(x.DType, shape)
	case shape[axis] == mask.Size():
		return rows
	}
	span, hints := ByChunk(rows, axis, chunk*graph.Count(mask.Shape[1:]), starts)
	span.Chunk = chunk
	params, flags := append([]int{axis, chunk}, starts...), graph.Arg{Node: mask, Spans: calls.With(graph.All(mask.Shape), 0, span)}
	if isIota(x) {
		return graph.Call(calls.Builtin("nonzero", params...), x.DType, shape, hints, flags)
	}
	values := graph.Arg{Node: x, Spans: flags.Spans}
	if mask.Rank() == 1 {
		values = calls.AlignedBut(x, axis, span)
	}
	return graph.Call(calls.Builtin("compress", params...), x.DType, shape, hints, values, flags)
}

// fillWhere is the reverse of [KeepWhere]: it gives those indices successive parts of the values, which it asks for by their number.
// The result has x's elements in order, and may have the shape that x was flattened from.
func fillWhere(e graph.Expander, x, mask *Node, axis int, valuesFor func(count int) *Node) *Node {
	rows, flags := x, mask
	x, mask = beforeMerging(e, x, mask)
	chunk, starts := countByChunk(e, x, mask, axis)
	values := valuesFor(starts[len(starts)-1])
	if values.Size() == 0 {
		return x
	}
	if patched := putRuns(e, rows, flags, values, axis); patched != nil {
		return patched
	}
	span, cuts := graph.Along(axis), make([]int, len(starts))
	span.Chunk, span.Starts = chunk, starts
	for c := range cuts {
		cuts[c] = min(c*chunk, x.Shape[axis])
	}
	hints := graph.Hints{Cuts: calls.With(make([][]int, x.Rank()), axis, cuts), Stored: true}
	if mask.Rank() > 1 {
		hints.Tile = calls.With(x.Shape, 0, chunk)
	}
	return graph.Call(calls.Builtin("expand", axis), x.DType, x.Shape, hints, calls.Aligned(x),
		calls.AlignedBut(values, axis, span), graph.Arg{Node: mask, Spans: graph.Same(x.Rank())[axis:][:mask.Rank()]})
}

// countByChunk cuts the axis of x along which a mask begins, and gives how many of its flags are true before each chunk, and in all.
func countByChunk(e graph.Expander, x, mask *Node, axis int) (chunk int, starts []int) {
	length, most := mask.Shape[0], chunkLength(e, x, axis)
	if mask.Rank() > 1 {
		most = max(chunkLength(e, x, x.Rank()-1)/graph.Count(mask.Shape[1:]), 1)
	}
	chunk = min(keptLength(x, axis, most), length)
	whole := length / chunk
	chunks := graph.Reshape(Range(mask, 0, 0, whole*chunk), slices.Concat([]int{whole, chunk}, mask.Shape[1:]))
	known := e.Values(Reduce("count_nonzero", chunks, ReduceOptions{Axes: interval(1, chunks.Rank())}),
		Reduce("count_nonzero", Range(mask, 0, whole*chunk, length), ReduceOptions{}))
	counts := tiles.Values[int64](known[0])
	if whole*chunk < length {
		counts = append(slices.Clip(counts), known[1].Int64(0))
	}
	return chunk, offsets(counts)
}

// beforeMerging is the arrays that two vectors were flattened from, if they have one shape with short rows. That spares a copy of both.
func beforeMerging(e graph.Expander, x, mask *Node) (_, _ *Node) {
	if x.Rank() != 1 || x.Op.GetMerge() == nil || mask.Op.GetMerge() == nil {
		return x, mask
	}
	if shape := x.Args[0].Shape; !slices.Equal(shape, mask.Args[0].Shape) || graph.Count(shape[1:])*x.DType.Size() > e.TileBytes()/4 {
		return x, mask
	}
	return x.Args[0], mask.Args[0]
}

// keptLength shortens a chunk of an axis to the tiles in which the workers hold x, so that none need be joined.
func keptLength(x *Node, axis, chunk int) int {
	const mostParts = 16
	if x.Kept == nil || x.Kept.Grid == nil {
		return chunk
	}
	grid := x.Kept.Grid.GetAxes()[axis]
	if tile := int(grid.GetTile()); len(grid.GetCuts()) == 0 && tile < chunk && tile > chunk/mostParts {
		return tile
	}
	return chunk
}

func flatNonzero(e graph.Expander, x *Node) *Node {
	return KeepWhere(e, graph.Iota(x.Size()), Ravel(Cast(x, tiles.Bool)), 0)
}

// unravel turns row-major positions into an index for each axis.
func unravel(flat *Node, shape []int) []*Node {
	indices := make([]*Node, len(shape))
	for axis := len(shape) - 1; axis > 0; axis-- {
		length := Int(max(shape[axis], 1))
		indices[axis], flat = Apply("remainder", flat, length), Apply("floor_divide", flat, length)
	}
	indices[0] = flat
	return indices
}

// FlatNonzero is the row-major positions of the elements that are not zero.
func FlatNonzero(x *Node) *Node {
	return graph.Unshaped("flatnonzero", "", []*Node{x}, func(e graph.Expander, args []*Node) *Node {
		return flatNonzero(e, args[0])
	})
}

// Nonzero has, for each axis, the indices of the elements that are not zero.
func Nonzero(x *Node) []*Node {
	if x.Rank() == 0 {
		graph.Fail(tiles.ErrValue, "Calling nonzero on 0d arrays is not allowed. Use np.atleast_1d(scalar).nonzero() instead.")
	}
	flat, shape := []*Node{FlatNonzero(x)}, x.Shape
	indices := make([]*Node, len(shape))
	for axis := range indices {
		indices[axis] = graph.Unshaped("nonzero", fmt.Sprint(shape, axis), flat, func(_ graph.Expander, args []*Node) *Node {
			return unravel(args[0], shape)[axis]
		})
	}
	return indices
}

// ArgWhere has a row of indices for each element that is not zero.
func ArgWhere(x *Node) *Node {
	shape := x.Shape
	return graph.Unshaped("argwhere", fmt.Sprint(shape), []*Node{FlatNonzero(x)}, func(_ graph.Expander, args []*Node) *Node {
		if len(shape) == 0 {
			return Zeros(tiles.Int64, []int{args[0].Size(), 0})
		}
		return Stack(unravel(args[0], shape), 1)
	})
}
