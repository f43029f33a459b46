package graph

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

var viewOp = &messages.Op{Kind: &messages.Op_View{View: &messages.View{}}}

// IsView reports whether n only picks elements of its argument, and asks nothing of the planner.
func (n *Node) IsView() bool {
	return n.Op.GetView() != nil && n.Tile == nil && n.Cuts == nil && !n.Checkpoint && !n.Stored
}

// View picks elements of x: one span for each of its axes, each a single index that is in range.
func View(name string, x *Node, shape []int, spans []Span) *Node {
	return viewAs(x.Annotation.through(shape, spans), name, x, shape, spans)
}

// viewAs is View with an annotation that was worked out from x itself, and not from what x is a view of.
func viewAs(a *Annotation, name string, x *Node, shape []int, spans []Span) *Node {
	if x.IsView() {
		x, spans = x.Args[0], SpansThrough(x.Reads[0], spans)
	}
	if slices.Equal(shape, x.Shape) && IsSame(shape, spans) {
		return x
	}
	n := view(name, x, shape, spans)
	n.Annotation = a
	return n
}

func view(name string, x *Node, shape []int, spans []Span) *Node {
	return finish(&Node{Name: name, DType: x.DType, Shape: shape, Args: []*Node{x}, Op: viewOp, Reads: [][]Span{spans}})
}

// IsSame reports whether spans read an array of this shape at the reader's own position.
func IsSame(shape []int, spans []Span) bool {
	for axis, span := range spans {
		if span.Lo != 0 || span.Hi != 1 {
			return false
		}
		if shape[axis] != 1 && (len(span.Terms) != 1 || span.Terms[0] != Term{axis, 1}) {
			return false
		}
	}
	return true
}

// Slice takes count elements along one axis, from start, by step.
func Slice(x *Node, axis, start, step, count int) *Node {
	shape, spans := slices.Clone(x.Shape), Same(x.Rank())
	shape[axis], spans[axis] = count, Window(axis, step, start, start+1)
	return View("slice", x, shape, spans)
}

// Permute makes axis order[i] of x the result's axis i.
func Permute(x *Node, order []int) *Node {
	shape, spans := make([]int, x.Rank()), make([]Span, x.Rank())
	for to, from := range order {
		shape[to], spans[from] = x.Shape[from], Along(to)
	}
	return View("transpose", x, shape, spans)
}

// Broadcast stretches x to a shape that the caller has checked.
func Broadcast(x *Node, shape []int) *Node {
	return View("broadcast", x, shape, Broadcasting(x.Shape, shape))
}

// Hinted is x, stored as the hints say.
func Hinted(name string, x *Node, hints Hints) *Node {
	n := view(name, x, x.Shape, Same(x.Rank()))
	n.Hints = hints
	return n
}

// Reshape gives x another shape of the same size. Only merging axes takes a node
// of its own: dropping, adding and splitting them are views.
func Reshape(x *Node, shape []int) *Node {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	if x.Size() == 0 {
		return Broadcast(Const(x.DType, 0), shape)
	}
	if x.IsConst() {
		return Broadcast(Scalar(x.Constant()), shape)
	}
	annotation := x.Annotation
	x = squeezed(x)
	var runs []int32
	var merged []int
	var spans []Span
	// Each round takes the fewest axes of x and of shape that hold equally many elements.
	for from, to := 0, 0; from < x.Rank(); {
		first, firstTo := from, to
		have, want := x.Shape[from], 1
		for from++; have != want; {
			if have < want {
				have, from = have*x.Shape[from], from+1
			} else {
				want, to = want*shape[to], to+1
			}
		}
		span := Span{Hi: 1}
		for axis := firstTo; axis < to; axis++ {
			if want /= shape[axis]; shape[axis] > 1 {
				span.Terms = append(span.Terms, Term{axis, want})
			}
		}
		runs, merged, spans = append(runs, int32(from-first)), append(merged, have), append(spans, span)
	}
	if len(merged) < x.Rank() {
		x = merge(x, merged, runs)
		x.Annotation = annotation.reshaped(merged)
	}
	return viewAs(annotation.reshaped(shape), "reshape", x, shape, spans)
}

// squeezed drops x's axes of length 1.
func squeezed(x *Node) *Node {
	var shape []int
	spans := make([]Span, x.Rank())
	for axis, length := range x.Shape {
		if spans[axis] = Fixed(0, 1); length != 1 {
			spans[axis], shape = Along(len(shape)), append(shape, length)
		}
	}
	return View("squeeze", x, shape, spans)
}

// merge joins runs of axes. A region of the result reads whole rows of each run.
func merge(x *Node, shape []int, runs []int32) *Node {
	spans := All(x.Shape)
	first := 0
	for axis, run := range runs {
		spans[first] = Along(axis)
		spans[first].Divisor = shape[axis] / x.Shape[first]
		first += int(run)
	}
	op := &messages.Op{Kind: &messages.Op_Merge{Merge: &messages.Merge{Runs: runs}}}
	return finish(&Node{Name: "reshape", DType: x.DType, Shape: shape, Args: []*Node{x}, Op: op, Reads: [][]Span{spans}})
}

// KeepsOrder reports whether n is its argument's elements in the same row-major order.
func (n *Node) KeepsOrder() bool {
	if !n.IsView() {
		return n.Op.GetMerge() != nil && n.Cuts == nil
	}
	x := n.Args[0]
	if x.Size() != n.Size() {
		return false
	}
	strides, stride := make([]int, n.Rank()), 1
	for axis := x.Rank() - 1; axis >= 0; axis-- {
		for _, term := range n.Reads[0][axis].Terms {
			strides[term.Axis] += term.Step * stride
		}
		stride *= x.Shape[axis]
	}
	stride = 1
	for axis := n.Rank() - 1; axis >= 0; axis-- {
		if n.Shape[axis] != 1 && strides[axis] != stride {
			return false
		}
		stride *= n.Shape[axis]
	}
	return true
}

// OrderedBehind is the node whose elements n has in their order.
func (n *Node) OrderedBehind() *Node {
	for n.KeepsOrder() {
		n = n.Args[0]
	}
	return n
}
