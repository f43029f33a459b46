package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// halvedOrder is the least order, and inner length, of a symmetric product that gains more from
// leaving out blocks than it pays for putting the others together.
const halvedOrder = 1024

// isLargeSymmetric reports whether a @ b is a large matrix times its own transpose.
func isLargeSymmetric(a, b *Node) bool {
	if a.Rank() != 2 || b.Rank() != 2 || min(a.Shape[0], a.Shape[1]) < halvedOrder {
		return false
	}
	t := Transpose(a, nil)
	return t == b || t.IsView() && b.IsView() && t.Args[0] == b.Args[0] && slices.Equal(t.Shape, b.Shape) &&
		slices.EqualFunc(t.Reads[0], b.Reads[0], pickAlike)
}

// pickAlike compares the spans of two views, whose terms may be in any order.
func pickAlike(s, t graph.Span) bool {
	return s.Lo == t.Lo && len(s.Terms) == len(t.Terms) &&
		!slices.ContainsFunc(s.Terms, func(term graph.Term) bool { return !slices.Contains(t.Terms, term) })
}

// timesOwnTranspose is a @ a.T. If that spans several tiles, it computes only those on one side of the diagonal.
// Within a tile the kernels do the same.
func timesOwnTranspose(a *Node) *Node {
	return graph.Composite("matmul", "symmetric", a.DType, []int{a.Shape[0], a.Shape[0]}, []*Node{a}, func(e graph.Expander, args []*Node) *Node {
		return symmetricBlocks(args[0], e.TileBytes())
	})
}

func symmetricBlocks(a *Node, wholeBytes int) *Node {
	n := a.Shape[0]
	if n < halvedOrder || n*n*a.DType.Size() <= wholeBytes {
		return graph.Contract(a, Transpose(a, nil))
	}
	top, bottom := Range(a, 0, 0, n/2), Range(a, 0, n/2, n)
	corner := graph.Contract(top, Transpose(bottom, nil))
	return Concatenate([]*Node{
		Concatenate([]*Node{symmetricBlocks(top, wholeBytes), corner}, 1),
		Concatenate([]*Node{Transpose(corner, nil), symmetricBlocks(bottom, wholeBytes)}, 1),
	}, 0)
}
