package graph

import (
	"sync/atomic"

	"github.com/troupe-array/troupe/tiles"
)

// Expander is what the planner offers a composite that expands. Its methods fail as [Fail] does.
type Expander interface {
	// TileBytes is the size that a tile should not exceed.
	TileBytes() int
	// TaskBytes is the most that one task should read. It is several tiles.
	TaskBytes() int
	// Values evaluates small arrays now, together.
	Values(nodes ...*Node) []*tiles.Dense
	// Keep evaluates arrays now, together, and returns nodes that stand for the results.
	Keep(nodes ...*Node) []*Node
}

// ExpandFunc builds the graph that a composite stands for, which may hold other
// composites. Every argument has its shape. The result may depend only on the
// arguments, the composite's Params and what x returns.
type ExpandFunc func(x Expander, args []*Node) *Node

// Expansion is how a composite expands.
type Expansion struct {
	// Params spells out all that Expand has captured: equal names, params and arguments mean equal values.
	Params string
	Expand ExpandFunc
	// Last spares a planner from evaluating the same counts again.
	Last atomic.Pointer[Expanded]
}

// Expanded is what one planner made of a composite.
type Expanded struct {
	Owner uint64
	Node  *Node
}

// Composite is an operation whose stages depend on the size of tiles, or on the data.
func Composite(name, params string, dtype tiles.DType, shape []int, args []*Node, expand ExpandFunc) *Node {
	return finish(&Node{
		Name: name, DType: dtype, Shape: shape, Args: args,
		Expansion: &Expansion{Params: params, Expand: expand},
	})
}

// Unshaped is a composite whose shape depends on the data. Only composites may take it as an argument.
func Unshaped(name, params string, args []*Node, expand ExpandFunc) *Node {
	n := Composite(name, params, 0, nil, args, expand)
	n.Unshaped = true
	return n
}
