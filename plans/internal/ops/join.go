package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Concatenate joins arrays along an axis that they have.
func Concatenate(arrays []*Node, axis int) *Node {
	if len(arrays) == 0 {
		graph.Fail(tiles.ErrValue, "need at least one array to concatenate")
	}
	if slices.ContainsFunc(arrays, func(x *Node) bool { return x.Rank() == 0 }) {
		graph.Fail(tiles.ErrValue, "zero-dimensional arrays cannot be concatenated")
	}
	axis = Axis(axis, arrays[0].Rank())
	for i, x := range arrays {
		checkJoinable(arrays[0], x, i, axis)
	}
	return concatenate(seriesOf(arrays), axis)
}

// concatenate takes arrays that fit together.
func concatenate(all series, axis int) *Node {
	arrays := joinFiles(all, axis)
	t, shape := ResultType(arrays...), calls.With(arrays[0].Shape, axis, 0)
	parts := make([]graph.Part, len(arrays))
	for i, x := range arrays {
		parts[i] = graph.Part{Node: Cast(x, t), At: calls.With(make([]int, len(shape)), axis, shape[axis])}
		shape[axis] += x.Shape[axis]
	}
	if graph.Count(shape) == 0 {
		return Zeros(t, shape)
	}
	return graph.Assemble("concatenate", shape, parts...)
}

func checkJoinable(first, x *Node, i, axis int) {
	if x.Rank() != first.Rank() {
		graph.Fail(tiles.ErrValue, "all the input arrays must have same number of dimensions, but the array at index 0 "+
			"has %d dimension(s) and the array at index %d has %d dimension(s)", first.Rank(), i, x.Rank())
	}
	for other, length := range x.Shape {
		if other != axis && length != first.Shape[other] {
			graph.Fail(tiles.ErrValue, "all the input array dimensions except for the concatenation axis must match exactly, "+
				"but along dimension %d, the array at index 0 has size %d and the array at index %d has size %d",
				other, first.Shape[other], i, length)
		}
	}
}

func each(arrays []*Node, change func(*Node) *Node) []*Node {
	changed := make([]*Node, len(arrays))
	for i, x := range arrays {
		changed[i] = change(Strong(x))
	}
	return changed
}

// Stack joins arrays of one shape along a new axis.
func Stack(arrays []*Node, axis int) *Node {
	if len(arrays) == 0 {
		graph.Fail(tiles.ErrValue, "need at least one array to stack")
	}
	for _, x := range arrays {
		if !slices.Equal(x.Shape, arrays[0].Shape) {
			graph.Fail(tiles.ErrValue, "all input arrays must have the same shape, not %s and %s",
				graph.ShapeString(arrays[0].Shape), graph.ShapeString(x.Shape))
		}
	}
	axis = Axis(axis, arrays[0].Rank()+1)
	first := ExpandDims(Strong(arrays[0]), axis)
	isBareFile := func(x *Node) bool { return x.Source != nil && x.Annotation == nil && x.DType == first.DType }
	return concatenate(series{len(arrays), func(i int) *Node {
		if first.IsView() && first.Args[0] == arrays[0] && isBareFile(arrays[0]) && isBareFile(arrays[i]) {
			return first.WithArgs([]*Node{arrays[i]}) // with a quarter of the garbage
		}
		return ExpandDims(Strong(arrays[i]), axis)
	}}, axis)
}

// VStack joins arrays along their first axis, taking a vector as a row.
func VStack(arrays []*Node) *Node {
	return Concatenate(each(arrays, func(x *Node) *Node { return AtLeast(x, 2) }), 0)
}

// HStack joins vectors end to end, and other arrays along their second axis.
func HStack(arrays []*Node) *Node {
	axis := 0
	if len(arrays) > 0 && arrays[0].Rank() > 1 {
		axis = 1
	}
	return Concatenate(each(arrays, func(x *Node) *Node { return AtLeast(x, 1) }), axis)
}

// ColumnStack joins arrays along their second axis, taking a vector as a column.
func ColumnStack(arrays []*Node) *Node {
	return Concatenate(each(arrays, func(x *Node) *Node {
		if x.Rank() < 2 {
			return graph.Reshape(x, []int{x.Size(), 1})
		}
		return x
	}), 1)
}

// SplitAt cuts an axis before each of some indices.
func SplitAt(x *Node, indices []int, axis int) []*Node {
	axis = Axis(axis, x.Rank())
	bounds := slices.Concat([]int{0}, indices, []int{x.Shape[axis]})
	parts := make([]*Node, len(indices)+1)
	for i := range parts {
		t := Item{Start: bounds[i], Stop: bounds[i+1], Step: 1}.resolve(x.Shape[axis])
		parts[i] = Range(x, axis, t.start, t.start+t.count)
	}
	return parts
}

// MaxSections bounds a Split, each of whose sections is a node.
const MaxSections = 1 << 20

// Split cuts an axis into sections, of which the first are longer by one if they cannot all be equal.
func Split(x *Node, sections, axis int) []*Node {
	if sections < 1 {
		graph.Fail(tiles.ErrValue, "number sections must be larger than 0.")
	}
	if sections > MaxSections {
		graph.Fail(tiles.ErrValue, "%d sections are more than the limit of %d; reshape the array instead", sections, MaxSections)
	}
	length := x.Shape[Axis(axis, x.Rank())]
	indices := interval(1, sections)
	for i, before := range indices {
		indices[i] = before*(length/sections) + min(before, length%sections)
	}
	return SplitAt(x, indices, axis)
}

// Roll moves elements along an axis. Those that leave at one end enter at the other.
func Roll(x *Node, shift, axis int) *Node {
	axis = Axis(axis, x.Rank())
	length := x.Shape[axis]
	if length == 0 {
		return x
	}
	cut := (length - shift%length) % length
	return Concatenate([]*Node{Range(x, axis, cut, length), Range(x, axis, 0, cut)}, axis)
}
