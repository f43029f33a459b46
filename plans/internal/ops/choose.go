package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Select takes the choice of the first condition that holds, and otherwise a default.
func Select(conditions, choices []*Node, otherwise *Node) *Node {
	if len(conditions) != len(choices) || len(conditions) == 0 {
		graph.Fail(tiles.ErrValue, "list of cases must be same length as list of conditions, and not empty")
	}
	x := AsType(otherwise, ResultType(append([]*Node{otherwise}, choices...)...))
	for i, condition := range slices.Backward(conditions) {
		if condition.DType != tiles.Bool {
			graph.Fail(tiles.ErrType, "invalid entry %d in condlist: should be boolean ndarray", i)
		}
		x = Where(condition, choices[i], x)
	}
	return x
}

// Choose takes the choice that each index numbers.
func Choose(index *Node, choices []*Node) *Node {
	const invalid = "invalid entry in choice array"
	if len(choices) == 0 {
		graph.Fail(tiles.ErrValue, invalid)
	}
	// What no index chooses carries the check, so that the rest fuses.
	index = AsType(index, tiles.Int64)
	x := Require(Zeros(ResultType(choices...), nil), Reduce("all", isBelow(index, len(choices)), ReduceOptions{}), invalid)
	for i, choice := range choices {
		x = Where(Apply("equal", index, Int(i)), choice, x)
	}
	return x
}
