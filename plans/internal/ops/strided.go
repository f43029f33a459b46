package ops

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Layout places elements in an array's row-major order, as NumPy's strides do in memory. It counts
// elements, and stays within the array.
type Layout struct {
	Offset         int
	Shape, Strides []int
}

// Strided is the elements of x that a layout places. It merges no more of x's axes than it must.
func Strided(x *Node, l Layout) *Node {
	if graph.Count(l.Shape) == 0 {
		return Zeros(x.DType, l.Shape)
	}
	if x.Size() == graph.Count(l.Shape) && l.isPacked() {
		return graph.Reshape(x, l.Shape)
	}
	frame, spans := l.frame(x.Shape)
	return graph.View("slice", graph.Reshape(x, frame), l.Shape, spans)
}

func (l Layout) isPacked() bool {
	next := 1
	for axis, length := range slices.Backward(l.Shape) {
		if length != 1 && l.Strides[axis] != next {
			return false
		}
		next *= length
	}
	return true
}

// frame merges axes of a shape until the layout moves along each without running over its end.
func (l Layout) frame(shape []int) ([]int, []graph.Span) {
	for {
		spans, overrun := l.spansIn(shape)
		if overrun < 0 {
			return shape, spans
		}
		shape = slices.Concat(shape[:overrun-1], []int{shape[overrun-1] * shape[overrun]}, shape[overrun+1:])
	}
}

// memoryOrder lists the axes from the slowest. One of length 1 follows the longer one whose stride it has.
func (l Layout) memoryOrder() []int {
	slower := func(a, b int) int {
		return cmp.Compare(max(l.Strides[b], -l.Strides[b]), max(l.Strides[a], -l.Strides[a]))
	}
	order := interval(0, len(l.Shape))
	if slices.IsSortedFunc(slices.DeleteFunc(slices.Clone(order), func(axis int) bool { return l.Shape[axis] == 1 }), slower) {
		return order
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(slower(a, b), cmp.Compare(l.Shape[b], l.Shape[a]), b-a) })
	return order
}

// spansIn finds the layout's steps along each axis of a shape, or else the last axis that it overruns.
func (l Layout) spansIn(shape []int) (spans []graph.Span, overrun int) {
	spans, stride, order := make([]graph.Span, len(shape)), 1, l.memoryOrder()
	for axis, length := range slices.Backward(shape) {
		first := l.Offset / stride % length
		span, lowest, highest := graph.Fixed(first, first+1), first, first
		for own, count := range l.Shape {
			if count == 1 {
				// An axis of length 1 keeps its place, so that a crop is seen to be one.
				if len(shape) == len(l.Shape) && own == order[axis] {
					span.Terms = append(span.Terms, graph.Term{Axis: own, Step: 1})
				}
			} else if step := (l.Offset+l.Strides[own])/stride%length - first; step != 0 {
				span.Terms = append(span.Terms, graph.Term{Axis: own, Step: step})
				lowest, highest = lowest+min(step*(count-1), 0), highest+max(step*(count-1), 0)
			}
		}
		if lowest < 0 || highest >= length {
			return nil, axis
		}
		spans[axis], stride = span, stride*length
	}
	return spans, -1
}

// AssignStrided is x with the elements that a layout places replaced by those of part, which has its shape.
func AssignStrided(x *Node, l Layout, part *Node) *Node {
	if part.Size() == 0 {
		return x
	}
	// In memory's order, and with every step forwards, the layout is most likely a slice of some shape.
	order := slices.DeleteFunc(interval(0, part.Rank()), func(axis int) bool { return l.Shape[axis] == 1 })
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(max(l.Strides[b], -l.Strides[b]), max(l.Strides[a], -l.Strides[a]))
	})
	sorted := Layout{Offset: l.Offset}
	for _, axis := range order {
		stride := l.Strides[axis]
		if stride < 0 {
			sorted.Offset, stride, part = sorted.Offset+stride*(l.Shape[axis]-1), -stride, Flip(part, []int{axis})
		}
		sorted.Shape, sorted.Strides = append(sorted.Shape, l.Shape[axis]), append(sorted.Strides, stride)
	}
	part = graph.Permute(part, append(order, OtherAxes(order, part.Rank())...))
	if part.Size() == x.Size() && sorted.isPacked() {
		return graph.Reshape(part, x.Shape)
	}
	for frame, spans := sorted.frame(x.Shape); spans != nil; spans, _ = sorted.spansIn(frame) {
		s, axis, step := sorted.asSlice(spans)
		if s != nil {
			return graph.Reshape(s.replace(graph.Reshape(x, frame), part), x.Shape)
		}
		if step < 2 || frame[axis]%step != 0 || step == frame[axis] {
			break
		}
		frame = slices.Concat(frame[:axis], []int{frame[axis] / step, step}, frame[axis+1:])
	}
	return graph.Reshape(Scatter(Ravel(x), Ravel(sorted.positions()), Ravel(part), ""), x.Shape)
}

// asSlice is a sorted layout as a slice of each axis. If it is none, it may give an axis to split, into rows of some length.
func (l Layout) asSlice(spans []graph.Span) (_ *subscript, split, row int) {
	s, next := &subscript{}, 0
	for axis, span := range spans {
		t := stride{span.Lo, 1, 1}
		for _, term := range span.Terms {
			count := l.Shape[term.Axis]
			if term.Axis != next || term.Step < 0 {
				return nil, 0, 0
			}
			if t.count > 1 && t.step != count*term.Step {
				return nil, axis, t.step
			}
			t.step, t.count, next = term.Step, t.count*count, next+1
		}
		s.strides = append(s.strides, t)
	}
	if next < len(l.Shape) {
		return nil, 0, 0
	}
	return s, 0, 0
}

// positions has each element's place.
func (l Layout) positions() *Node {
	at := graph.Const(tiles.Int64, uint64(l.Offset))
	for axis, length := range l.Shape {
		at = Add(at, alongAxis(Mul(graph.Iota(length), Int(l.Strides[axis])), axis, len(l.Shape)))
	}
	return at
}
