package neural

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Normalize divides each row of x by the root of its mean square plus epsilon, and multiplies it by the weights.
func Normalize(x, weights expr.Array, epsilon float64) expr.Array {
	rows, rowsErr := graph.Open(graph.Ref(x))
	w, err := graph.Open(graph.Ref(weights))
	if rowsErr != nil || err != nil || rows.DType != tiles.Float32 || w.DType != tiles.Float32 ||
		rows.Rank() == 0 || rows.Size() == 0 || !slices.Equal(w.Shape, rows.Shape[rows.Rank()-1:]) {
		squares := x.Mul(x).Reduce("mean", expr.ReduceOptions{Axes: []int{-1}, KeepDims: true})
		return x.Mul(expr.Float(1).Div(squares.Add(expr.Float(epsilon)).Sqrt())).Mul(weights)
	}
	call, hints := calls.Builtin("norm", int(math.Float32bits(float32(epsilon)))), graph.Hints{Align: wholeRows(rows.Shape), Cost: 3, Stored: true, Helped: true}
	return expr.Array(graph.RefOf(graph.Call(call, tiles.Float32, rows.Shape, hints, byRows(rows, rows.Rank()-1), byRows(w, 0)), nil))
}
