package ops

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Omitted stands for a bound that a slice leaves out.
const Omitted = math.MinInt

// Kind is a kind of item in a subscript.
type Kind uint8

// The kinds of item. An integer is a constant array without axes.
const (
	SliceItem Kind = iota
	ArrayItem
	NewAxisItem
	EllipsisItem
)

// Item is one item of a subscript.
type Item struct {
	Kind              Kind
	Start, Stop, Step int
	Array             *Node
}

func (it Item) isMask() bool { return it.Kind == ArrayItem && it.Array.DType == tiles.Bool }

func (it Item) isInteger() bool {
	return it.Kind == ArrayItem && !it.isMask() && it.Array.Rank() == 0 && Constant(it.Array) != nil
}

// width is the number of axes that an item other than an ellipsis takes.
func (it Item) width() int {
	switch {
	case it.isMask():
		return it.Array.Rank()
	case it.Kind == SliceItem || it.Kind == ArrayItem:
		return 1
	}
	return 0
}

// stride is count indices of one axis, from start, by step.
type stride struct{ start, step, count int }

// resolve clips a slice to an axis, as Python does.
func (it Item) resolve(length int) stride {
	step := it.Step
	if step == Omitted {
		step = 1
	} else if step == 0 {
		graph.Fail(tiles.ErrValue, "slice step cannot be zero")
	}
	lowest, highest := 0, length
	if step < 0 {
		lowest, highest = -1, length-1
	}
	clip := func(bound int, usuallyLowest bool) int {
		switch {
		case bound == Omitted && usuallyLowest:
			return lowest
		case bound == Omitted:
			return highest
		case bound < 0:
			bound += length
		}
		return min(max(bound, lowest), highest)
	}
	start, stop := clip(it.Start, step > 0), clip(it.Stop, step < 0)
	if (step > 0 && stop <= start) || (step < 0 && stop >= start) {
		return stride{0, 1, 0}
	}
	count := (max(stop-start, start-stop)-1)/max(step, -step) + 1
	if count == 1 {
		step = 1
	}
	return stride{start, step, count}
}

// pick is an array that indexes a subscript's view, from one of its axes on.
type pick struct {
	Item
	axis int
	// source is the axis of the indexed array, for errors.
	source int
}

// subscript is a subscript in two steps: a view, and then arrays that pick from it.
type subscript struct {
	// strides and spans have an entry for each axis of the indexed array.
	strides []stride
	spans   []graph.Span
	// shape is the view's.
	shape []int
	picks []pick
	// apart means that other items lie between the picks, whose axes then come first.
	apart bool
}

func parseSubscript(x *Node, items []Item) *subscript {
	s := &subscript{}
	rest := uncovered(x, items)
	if !slices.ContainsFunc(items, func(it Item) bool { return it.Kind == EllipsisItem }) {
		items = append(slices.Clip(items), Item{Kind: EllipsisItem})
	}
	runs := 0
	for i, it := range items {
		axis := len(s.strides)
		if it.Kind == ArrayItem && (i == 0 || items[i-1].Kind != ArrayItem) {
			runs++
		}
		switch {
		case it.Kind == SliceItem:
			s.keep(it.resolve(x.Shape[axis]))
		case it.Kind == NewAxisItem:
			s.shape = append(s.shape, 1)
		case it.Kind == EllipsisItem:
			s.keepWhole(x, rest)
		case it.isInteger():
			at := checkIndex(Constant(it.Array), 0, axis, x.Shape[axis])
			s.strides, s.spans = append(s.strides, stride{at, 1, 1}), append(s.spans, graph.Fixed(at, at+1))
		default:
			s.addPick(x, it)
		}
	}
	s.apart = runs > 1
	return s
}

// uncovered checks the items, and counts the axes that they leave to an ellipsis.
func uncovered(x *Node, items []Item) int {
	covered, ellipses := 0, 0
	for _, it := range items {
		covered += it.width()
		if it.Kind == EllipsisItem {
			ellipses++
		}
		if it.Kind == ArrayItem && IsInexact(it.Array.DType) {
			graph.Fail(tiles.ErrIndex, "arrays used as indices must be of integer (or boolean) type")
		}
	}
	if ellipses > 1 {
		graph.Fail(tiles.ErrIndex, "an index can only have a single ellipsis ('...')")
	}
	if covered > x.Rank() {
		graph.Fail(tiles.ErrIndex, "too many indices for array: array is %d-dimensional, but %d were indexed", x.Rank(), covered)
	}
	return x.Rank() - covered
}

func (s *subscript) keep(t stride) {
	s.strides = append(s.strides, t)
	s.spans = append(s.spans, graph.Window(len(s.shape), t.step, t.start, t.start+1))
	s.shape = append(s.shape, t.count)
}

func (s *subscript) keepWhole(x *Node, axes int) {
	for range axes {
		s.keep(stride{0, 1, x.Shape[len(s.strides)]})
	}
}

func (s *subscript) addPick(x *Node, it Item) {
	axis := len(s.strides)
	if it.isMask() {
		for i, length := range it.Array.Shape {
			if length != x.Shape[axis+i] {
				graph.Fail(tiles.ErrIndex, "boolean index did not match indexed array along axis %d; "+
					"size of axis is %d but size of corresponding boolean axis is %d", axis+i, x.Shape[axis+i], length)
			}
		}
	}
	if width := it.width(); width > 0 {
		s.picks = append(s.picks, pick{it, len(s.shape), axis})
		s.keepWhole(x, width)
		return
	}
	// A boolean scalar masks a new axis.
	it.Array = Ravel(it.Array)
	s.picks, s.shape = append(s.picks, pick{it, len(s.shape), axis}), append(s.shape, 1)
}

// checkIndex is element i of known indices, counted from the start of an axis.
func checkIndex(indices *tiles.Dense, i, axis, length int) int {
	at := indices.Int64(i)
	if at < -int64(length) || at >= int64(length) || (at < 0 && indices.DType() == tiles.Uint64) {
		graph.Fail(tiles.ErrIndex, "index %d is out of bounds for axis %d with size %d", at, axis, length)
	}
	return (int(at) + length) % length
}

// view is x under the subscript's slices and integers.
func (s *subscript) view(x *Node) *Node {
	if graph.Count(s.shape) == 0 {
		return Zeros(x.DType, s.shape)
	}
	return graph.View("slice", x, s.shape, s.spans)
}

// replace is x with its view replaced by an array of the view's shape and x's dtype.
func (s *subscript) replace(x, view *Node) *Node {
	part := graph.Part{At: make([]int, x.Rank()), Step: make([]int, x.Rank())}
	shape, reversed := make([]int, x.Rank()), []int{}
	for axis, t := range s.strides {
		shape[axis], part.At[axis], part.Step[axis] = t.count, t.start, t.step
		if t.step < 0 {
			part.At[axis], part.Step[axis] = t.start+(t.count-1)*t.step, -t.step
			reversed = append(reversed, axis)
		}
	}
	if view.Size() == 0 {
		return x
	}
	part.Node = Flip(graph.Reshape(view, shape), reversed)
	return graph.Assemble("assign", x.Shape, graph.Part{Node: x, At: make([]int, x.Rank())}, part)
}

// Clipped is the indices that a slice takes of an axis. Its step is not zero.
func Clipped(start, stop, step, length int) (first, by, count int) {
	t := Item{Start: start, Stop: stop, Step: step}.resolve(length)
	return t.start, t.step, t.count
}
