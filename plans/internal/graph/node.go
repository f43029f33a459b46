// Package graph is the expression graph that package expr builds and package plans reads.
//
// A primitive node can compute any region of its value, and its [Span]s say
// which regions of its arguments that takes. The planner needs to know nothing
// else about an operation to fuse it, tile it and bound its memory. An operation
// that needs several stages, or a look at the data, is a [Composite] that expands
// to primitives when it is planned.
//
// Nodes do not change once they are shared. Constructors refuse bad input with
// [Fail], which [Catch] turns into an error.
package graph

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/resident"
)

// MaxRank is the most axes that an array may have, as in NumPy.
const MaxRank = 64

// Node is one array of a graph. Exactly one of Op, Source, Kept and Expansion is set.
type Node struct {
	// Name says what the node does, for people: "add", "sum", "sort".
	Name  string
	DType tiles.DType
	Shape []int
	Args  []*Node
	// Unshaped marks a composite whose dtype and shape are known only once it has expanded.
	Unshaped bool
	// Weak marks a scalar that, like a Python number, takes the dtype of the array it meets.
	Weak bool
	// Depth is the length of the longest chain of nodes below this one.
	Depth int
	// Place is shared by the nodes that one call of the user's made.
	Place *Place
	// Annotation is nil unless the elements come from a file that says more of them.
	Annotation *Annotation
	// Runs is how many times over an interpreter's jobs have computed the node.
	Runs float64
	// Fallible marks a node that may refuse its arguments' values, and Unchecked that one
	// and all above it. [TakeUnchecked] clears both.
	Fallible, Unchecked bool

	Op        *messages.Op
	Source    *format.Source
	Kept      *Kept
	Expansion *Expansion

	// Space is the index space that Op walks: Shape, but for the Reduced axes, which Shape has as 1.
	Space   []int
	Reduced []int
	// Reads has a span for each axis of each argument. It is nil for an argument that Fetched marks.
	Reads   [][]Span
	Fetched []bool

	Hints
}

// Hints bind or inform the planner. The zero value leaves it free.
type Hints struct {
	// Align makes every computed region a multiple of these lengths, but for the
	// last along an axis. An axis's own length keeps that axis whole.
	Align []int
	// Tile has the node stored in tiles of this shape. A 0 leaves that axis to the planner.
	Tile []int
	// Cuts has the node stored with these cuts, ascending from 0 to the length, on each axis that has some.
	Cuts [][]int
	// Stored has the node computed once and a whole tile at a time, never fused into its readers.
	Stored bool
	// InBlocks has a node computed in blocks even if it is Stored, since its arguments would take more memory than its tile.
	InBlocks bool
	// Piecewise marks a call that picks a little of its first argument, from its tiles as they lie if it is stored.
	Piecewise bool
	// Helped marks a call whose work idle threads share, so that it need not be cut into tasks for their sake.
	Helped bool
	// Checkpoint has every tile written to the store.
	Checkpoint bool
	// ColumnMajor marks a file whose first axis is the fastest.
	ColumnMajor bool
	// Replaceable marks a source for which later runs of the plan have others.
	Replaceable bool
	// Planes marks an array of planes from files, or what is computed from one, which is best walked in its own order.
	Planes bool
	// Cost is the rough number of additions that one element takes. 0 counts as 1.
	Cost float64
	// Site, with Stored, has the node computed on one rank of a mesh.
	Site *messages.Site
}

// Kept is an array that a runtime holds, or that an interpreter has lent.
type Kept struct {
	// Owner identifies the planner that made it.
	Owner  uint64
	Handle uint64
	Grid   *messages.Grid
	// Site is set if one rank of a mesh holds it.
	Site *messages.Site
	// Fingerprint names its contents, if the planner makes fingerprints.
	Fingerprint []byte
	Released    atomic.Bool
	// Lent is the memory of a loan while that lasts, and Instead the array that has then taken its place.
	Lent    *resident.View
	Instead *Node
}

// Resolved is n or, if that was a loan, the array that has taken its place.
func (n *Node) Resolved() *Node {
	if n.Kept != nil && n.Kept.Instead != nil {
		return n.Kept.Instead
	}
	return n
}

// Size is the number of elements.
func (n *Node) Size() int { return Count(n.Shape) }

// Bytes is the size of the whole array.
func (n *Node) Bytes() int { return n.Size() * n.DType.Size() }

// Rank is the number of axes.
func (n *Node) Rank() int { return len(n.Shape) }

// IsWhole reports whether a fused step must compute all of an axis of its space at once.
func (n *Node) IsWhole(axis int) bool {
	return slices.Contains(n.Reduced, axis) || n.Align != nil && n.Align[axis] >= n.Space[axis]
}

// IsFetched reports whether the node fetches argument i while it runs.
func (n *Node) IsFetched(i int) bool { return n.Fetched != nil && n.Fetched[i] }

// IsIrregular reports whether the region of argument i does not move in proportion to the node's.
func (n *Node) IsIrregular(i int) bool {
	return n.IsFetched(i) || slices.ContainsFunc(n.Reads[i], func(s Span) bool { return !s.Linear() })
}

// LongRun is how many adjacent elements read as well as any more would.
const LongRun = 1024

// Count is the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// CheckShape fails if no array can have this shape.
func CheckShape(shape []int) {
	if len(shape) > MaxRank {
		Fail(tiles.ErrValue, "an array has at most %d axes, not %d", MaxRank, len(shape))
	}
	size := uint64(8)
	for _, length := range shape {
		if length < 0 {
			Fail(tiles.ErrValue, "negative dimensions are not allowed: %s", ShapeString(shape))
		}
		var carry uint64
		if carry, size = bits.Mul64(size, uint64(max(length, 1))); carry != 0 || size > math.MaxInt64/2 {
			Fail(tiles.ErrValue, "array is too big: the size of shape %s overflows", ShapeString(shape))
		}
	}
}

// finish checks a new node and fills in what follows from its other fields.
func finish(n *Node) *Node {
	CheckShape(n.Shape)
	if n.Space == nil {
		n.Space = n.Shape
	}
	n.Unchecked = n.Fallible || slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Unchecked })
	n.Deepen()
	n.annotate()
	return n
}

// Deepen sets n's depth from its arguments'.
func (n *Node) Deepen() {
	n.Depth = 0
	for _, arg := range n.Args {
		n.Depth = max(n.Depth, arg.Depth+1)
	}
}

// WithArgs is n reading other arguments, which have the shapes and dtypes of its own.
func (n *Node) WithArgs(args []*Node) *Node {
	same := true
	for i, arg := range args {
		same = same && arg == n.Args[i]
	}
	if same {
		return n
	}
	changed := *n
	changed.Args = args
	if e := n.Expansion; e != nil {
		changed.Expansion = &Expansion{Params: e.Params, Expand: e.Expand}
	}
	return finish(&changed)
}

// Named is n under another name, for people.
func (n *Node) Named(name string) *Node {
	named := *n
	named.Name = name
	return &named
}
