package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Along is the subscript that applies an array to one axis, which is counted from the first.
func Along(axis int, index *Node) []Item {
	return append(slices.Repeat([]Item{{Start: Omitted, Stop: Omitted, Step: 1}}, axis), Item{Kind: ArrayItem, Array: index})
}

// Block joins parts along the axis that is depth from the end, once they have the same rank, of at least that.
func Block(parts []*Node, depth int) *Node {
	if depth < 1 || depth > graph.MaxRank {
		graph.Fail(tiles.ErrValue, "the depth of a block is from 1 to %d, not %d", graph.MaxRank, depth)
	}
	rank, raised := depth, make([]*Node, len(parts))
	for _, x := range parts {
		rank = max(rank, x.Rank())
	}
	for i, x := range parts {
		raised[i] = AtLeast(Strong(x), rank)
	}
	return Concatenate(raised, -depth)
}

// Insert puts values before one position of an axis. Their first axis counts the new items.
func Insert(x *Node, at int, values *Node, axis int) *Node {
	axis = Axis(axis, x.Rank())
	length := x.Shape[axis]
	if at < -length || at > length {
		graph.Fail(tiles.ErrIndex, "index %d is out of bounds for axis %d with size %d", at, axis, length)
	} else if at < 0 {
		at += length
	}
	values = AtLeast(AsType(values, x.DType), x.Rank())
	values = BroadcastTo(MoveAxis(values, 0, axis), calls.With(x.Shape, axis, values.Shape[0]))
	return Concatenate([]*Node{Range(x, axis, 0, at), values, Range(x, axis, at, length)}, axis)
}

// Delete drops the positions of an axis that one item of a subscript picks.
func Delete(x *Node, item Item, axis int) *Node {
	axis = Axis(axis, x.Rank())
	if length := x.Shape[axis]; item.isInteger() {
		at := checkIndex(Constant(item.Array), 0, axis, length)
		return Concatenate([]*Node{Range(x, axis, 0, at), Range(x, axis, at+1, length)}, axis)
	}
	kept := Assign(Full(Bool(true), []int{x.Shape[axis]}), []Item{item}, Bool(false), "")
	return Index(x, Along(axis, kept))
}

// Resize repeats x's elements to fill a shape. Without any, it is zeros.
func Resize(x *Node, shape []int) *Node {
	if graph.CheckShape(shape); x.Size() == 0 {
		return Zeros(x.DType, shape)
	}
	size := graph.Count(shape)
	return Reshape(Range(Tile(Ravel(Strong(x)), []int{(size + x.Size() - 1) / x.Size()}), 0, 0, size), shape)
}

// PutMask takes the values, repeated to x's shape, where a mask of x's size is true.
func PutMask(x, mask, values *Node) *Node {
	return Where(Reshape(mask, x.Shape), Resize(AsType(values, x.DType), x.Shape), x)
}

// Place puts the values in turn, and again from the first, where a mask of x's size is true.
func Place(x, mask, values *Node) *Node {
	mask, values = Reshape(Cast(mask, tiles.Bool), x.Shape), Resize(AsType(values, x.DType), []int{max(values.Size(), 1)})
	turns := Apply("maximum", Sub(Scan("cumsum", Ravel(mask), 0, 0), Int(1)), Int(0))
	return Where(mask, Reshape(Take(values, Confined(turns, values.Size(), "wrap"), 0), x.Shape), x)
}

// PutAlongAxis sets the elements that [TakeAlongAxis] would pick.
func PutAlongAxis(x, indices, values *Node, axis int) *Node {
	items := make([]Item, x.Rank())
	for i, length := range x.Shape {
		items[i] = Item{Kind: ArrayItem, Array: onAxis(Count(tiles.Int64, []int{length}), i, x.Rank())}
	}
	items[Axis(axis, x.Rank())].Array = indices
	return Assign(x, items, values, "")
}

// FillDiagonal sets the main diagonal to the values, which repeat.
func FillDiagonal(x, values *Node) *Node {
	if x.Rank() < 2 || x.Rank() > 2 && slices.Min(x.Shape) != slices.Max(x.Shape) {
		graph.Fail(tiles.ErrValue, "the array must be at least 2-d, and all its dimensions of equal length")
	}
	if values.Size() == 0 {
		return x
	} else if values.Rank() > 0 {
		values = onAxis(Resize(values, x.Shape[:1]), 0, x.Rank())
	}
	index := func(axis int) *Node { return onAxis(graph.Iota(x.Shape[axis]), axis, x.Rank()) }
	diagonal := Apply("equal", index(0), index(1))
	for axis := 2; axis < x.Rank(); axis++ {
		diagonal = Apply("logical_and", diagonal, Apply("equal", index(0), index(axis)))
	}
	return Where(diagonal, AsType(values, x.DType), x)
}

// Rot90 turns x by quarters, from its axis i towards j.
func Rot90(x *Node, quarters, i, j int) *Node {
	if Axis(i, x.Rank()) == Axis(j, x.Rank()) {
		graph.Fail(tiles.ErrValue, "axes must be two different axes")
	}
	for range quarters & 3 {
		x = SwapAxes(Flip(x, []int{j}), i, j)
	}
	return x
}

// Extended joins values to each end of an axis, unless they are nil. A scalar stands for one item.
func Extended(x, before, after *Node, axis int) *Node {
	parts := slices.DeleteFunc([]*Node{before, x, after}, func(part *Node) bool { return part == nil })
	for i, part := range parts {
		if part.Rank() == 0 {
			parts[i] = BroadcastTo(Strong(part), calls.With(x.Shape, Axis(axis, x.Rank()), 1))
		}
	}
	return Concatenate(parts, axis)
}
