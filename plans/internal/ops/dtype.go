package ops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

func isFloat(t tiles.DType) bool { return t.Kind() == 'f' }

func isInteger(t tiles.DType) bool { return t.Kind() == 'i' || t.Kind() == 'u' }

func checkDType(t tiles.DType) {
	if t.Size() == 0 {
		graph.Fail(tiles.ErrType, "data type %d not understood; use one such as tiles.Float64", t)
	}
}

// FloatFor is the narrowest float dtype that holds every value of t, or else float64.
func FloatFor(t tiles.DType) tiles.DType {
	switch {
	case isFloat(t):
		return t
	case t.Size() == 1:
		return tiles.Float16
	case t.Size() == 2:
		return tiles.Float32
	}
	return tiles.Float64
}

// Inexact is t if it is a float dtype, and otherwise float64.
func Inexact(t tiles.DType) tiles.DType {
	if isFloat(t) {
		return t
	}
	return tiles.Float64
}

// Widened is the dtype in which sums of t are formed: float32 for float16, and otherwise t.
func Widened(t tiles.DType) tiles.DType {
	if t == tiles.Float16 {
		return tiles.Float32
	}
	return t
}

// Promote is the narrowest dtype that holds the values of both.
func Promote(a, b tiles.DType) tiles.DType {
	switch {
	case a == tiles.Bool || b == tiles.Bool || a.Kind() == b.Kind():
		return max(a, b)
	case isFloat(a) || isFloat(b):
		return max(FloatFor(a), FloatFor(b))
	}
	signed, unsigned := min(a, b), max(a, b)
	if unsigned == tiles.Uint64 {
		return tiles.Float64
	}
	return max(signed, tiles.Int16+(unsigned-tiles.Uint8))
}

// ResultType is the dtype in which arrays meet. A weak scalar counts only by its kind.
func ResultType(args ...*Node) tiles.DType {
	// Floats go first, since two integer dtypes may each fit a float that their common dtype does not.
	var float, exact, weakest tiles.DType
	for _, x := range args {
		switch {
		case x.Weak && isFloat(x.DType) && x.Name != hugeInt:
			weakest = tiles.Float64
		case x.Weak:
			weakest = max(weakest, tiles.Int64)
		case isFloat(x.DType):
			float = max(float, x.DType)
		default:
			exact = Promote(cmp.Or(exact, tiles.Bool), x.DType)
		}
	}
	switch {
	case float != 0:
		return widestFloat(args)
	case weakest == tiles.Float64 || exact <= tiles.Bool:
		return max(weakest, exact)
	}
	return exact
}

// widestFloat is the narrowest float dtype that holds all the strong arguments.
func widestFloat(args []*Node) tiles.DType {
	var t tiles.DType
	for _, x := range args {
		if !x.Weak {
			t = max(t, FloatFor(x.DType))
		}
	}
	return cmp.Or(t, tiles.Float64)
}

// castAll converts every array to dtype.
func castAll(args []*Node, dtype tiles.DType) []*Node {
	cast := make([]*Node, len(args))
	for i, x := range args {
		cast[i] = Cast(x, dtype)
	}
	return cast
}

// SameKind reports whether NumPy's "same_kind" rule allows a cast.
func SameKind(from, to tiles.DType) bool {
	const kinds = "buif"
	return strings.IndexByte(kinds, from.Kind()) <= strings.IndexByte(kinds, to.Kind())
}

// Into is a ufunc's result as it would be written to out.
func Into(x, out *Node) *Node {
	if !SameKind(x.DType, out.DType) {
		graph.Fail(tiles.ErrType, "Cannot cast ufunc '%s' output from dtype('%v') to dtype('%v') with casting rule 'same_kind'",
			x.Name, x.DType, out.DType)
	}
	if shape := graph.BroadcastShape(x, out); !slices.Equal(shape, out.Shape) {
		graph.Fail(tiles.ErrValue, "non-broadcastable output operand with shape %s doesn't match the broadcast shape %s",
			graph.ShapeString(out.Shape), graph.ShapeString(shape))
	}
	return graph.Broadcast(Cast(x, out.DType), out.Shape)
}
