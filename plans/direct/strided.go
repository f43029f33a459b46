package direct

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Part is the elements of base that a view's offset, shape and strides would show, if base lay in row-major memory.
func Part(base expr.Array, v *resident.View) expr.Array {
	return build(func() *node { return ops.Strided(open(base), layoutOf(v)) })
}

// WithPart is base, with its [Part] replaced by an array of that shape and dtype.
func WithPart(base expr.Array, v *resident.View, part expr.Array) expr.Array {
	return build(func() *node { return ops.AssignStrided(open(base), layoutOf(v), open(part)) })
}

func layoutOf(v *resident.View) ops.Layout {
	return ops.Layout{Offset: v.Offset, Shape: append([]int{}, v.Shape...), Strides: append([]int{}, v.Strides...)}
}

func build(f func() *node) expr.Array {
	var n *node
	if err := graph.Catch(func() { n = f() }); err != nil {
		return expr.Array(graph.RefOf(nil, err))
	}
	graph.Stamp(n, &graph.Place{})
	return wrap(n)
}

// Clipped is the indices that an [expr.Slice], whose step is not zero, takes of an axis.
func Clipped(start, stop, step, length int) (first, by, count int) {
	return ops.Clipped(start, stop, step, length)
}

// Through is the view that a function gives of another, if it only picks and arranges elements.
func (e *Evaluator) Through(function func(expr.Array) expr.Array, from *resident.View) (to resident.View, err error) {
	leaf := e.standIn(tiles.DType(from.DType), slices.Clone(from.Shape))
	err = graph.Catch(func() {
		n := open(function(wrap(leaf)))
		to = resident.View{DType: from.DType, Offset: from.Offset, Shape: n.Shape, Strides: make([]int, n.Rank())}
		switch {
		case n == leaf:
			copy(to.Strides, from.Strides)
		case n.IsView() && n.Args[0] == leaf:
			pick(&to, from, n.Reads[0])
		case n.Size() > 0:
			graph.Fail(tiles.ErrValue, "%s is no view", n.Name)
		}
	})
	return to, err
}

// IsFile reports whether an array is one that a file holds, or a view of it.
func IsFile(x expr.Array) bool {
	leaf := leafOf(x)
	return leaf != nil && leaf.Source != nil
}

// IsForeign reports whether an array is one that another process reads, or a view of it.
func IsForeign(x expr.Array) bool { return IsFile(x) && leafOf(x).Source.IsForeign() }

// IsAtHand reports whether an array is a file, a constant or a kept array, or a view of one, so that reading it shares no work with any other.
func IsAtHand(x expr.Array) bool { return leafOf(x) != nil }

// IsKept reports whether the workers have an array, or that of which it is a view.
func IsKept(x expr.Array) bool { return IsAtHand(x) && leafOf(x).Kept != nil }

func leafOf(x expr.Array) *node {
	n, err := graph.Open(graph.Ref(x))
	for err == nil && (n.IsView() || n.KeepsOrder()) {
		n = n.Args[0]
	}
	if err != nil || len(n.Args) > 0 || n.Expansion != nil {
		return nil
	}
	return n
}
